using System;
using System.Reflection;

namespace App;

internal static class Program
{
    private static void Main(string[] args)
    {
        if (args[0] == "save") Save(args[1]);
        else Console.WriteLine(args[1]);
    }

    private static void Save(string text)
    {
        Assembly plugIn = Assembly.LoadFrom(Environment.GetEnvironmentVariable("RECORD_PLUG_IN"));
        plugIn.GetType("Records.Store").GetMethod("StoreField").Invoke(null, new object[] { text });
    }
}
