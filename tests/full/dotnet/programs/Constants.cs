// Reflection with constant names: every method that runs is reachable, and "Dead" ones are proven unreached.
using System;
using System.Linq.Expressions;
using System.Reflection;

class Parent { public void Inherited() { } public virtual void Virtual() { } }
class Child : Parent { public override void Virtual() { } public int Size => 1; public int DeadSize => 2; void Private() { } }
class ByName { public void Run() { } public void DeadRun() { } public class Nested { } }
class ByType { public ByType(int x) { } public void DeadRun() { } }
class DeadTwin { public void Run() { } }
class Fields { public static int Value = Compute(); static int Compute() => 1; }
class Late { public void Go() { } public int Size { get; set; } public void DeadGo() { } }

static class Program
{
    static int InTree(int x) => x;
    static void Bound() { }
    static void DeadMethod() { }

    static void Main()
    {
        var child = new Child();
        typeof(Child).GetMethod("Inherited").Invoke(child, null);
        typeof(Parent).GetMethod("Virtual").Invoke(child, null);
        child.GetType().GetMethod("private", BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.IgnoreCase).Invoke(child, null);
        typeof(Child).GetProperty("Size").GetValue(child);
        var type = Type.GetType("ByName, Constants");
        type.GetMethod("Run").Invoke(Activator.CreateInstance(type), null);
        Assembly.GetExecutingAssembly().CreateInstance("ByName+Nested");
        Activator.CreateInstance(typeof(ByType), 1);
        typeof(Fields).GetField("Value").GetValue(null);
        Delegate.CreateDelegate(typeof(Action), typeof(Program), "Bound").DynamicInvoke();
        Expression<Func<int, int>> tree = x => InTree(x);
        tree.Compile()(1);
        dynamic late = new Late();
        late.Go();
        late.Size = 1;
    }
}
