// Types that are found by listing an assembly, or by a computed name.
using System;
using System.Linq;

interface IJob { void Run(); }
class First : IJob { public void Run() { } public void DeadHelp() { } }
class Second : IJob { public void Run() { } }
class Third { public override string ToString() => ""; }

static class Program
{
    static void DeadMethod() { }

    static void Main(string[] args)
    {
        foreach (var type in typeof(Program).Assembly.GetTypes().Where(each => each.IsClass && each.IsAssignableTo(typeof(IJob))))
            ((IJob)Activator.CreateInstance(type)).Run();
        Console.Write(Activator.CreateInstance(Type.GetType(args.FirstOrDefault() ?? "Third")));
    }
}
