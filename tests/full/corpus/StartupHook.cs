using System;
using System.Diagnostics;
using System.IO;
using System.Reflection;

/// <summary>Prints the sample's own frames when the sink prints, or when its assembly is loaded.</summary>
internal sealed class StartupHook : StringWriter
{
    public static void Initialize()
    {
        if (Environment.GetEnvironmentVariable("OBSERVED_MODE") == "semantic")
        {
            Console.SetOut(new StartupHook());
            return;
        }
        AppDomain.CurrentDomain.AssemblyLoad += (_, load) =>
        {
            Assembly loaded = load.LoadedAssembly;
            if (loaded.GetName().Name == "Records") Report("observed\t" + loaded.Location, method => method.Module.Name);
        };
    }

    public override void WriteLine(string line)
    {
        if (line.StartsWith("stored ", StringComparison.Ordinal)) Report("observed", method => method.Name);
    }

    private static void Report(string line, Func<MethodBase, string> nameOf)
    {
        foreach (StackFrame frame in new StackTrace().GetFrames())
        {
            MethodBase method = frame.GetMethod();
            if (method.Module == typeof(StartupHook).Module || method.Module.Name.StartsWith("System.")) continue;
            line += "\t" + nameOf(method);
        }
        Console.Error.WriteLine(line);
    }
}
