using System;
using System.IO;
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
        var bytes = new MemoryStream();
        typeof(Program).Assembly.GetManifestResourceStream("handler.bin").CopyTo(bytes);
        Assembly handler = Assembly.Load(bytes.ToArray());
        handler.GetType("Records.Store").GetMethod("StoreField").Invoke(null, new object[] { text });
    }
}
