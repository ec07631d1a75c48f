using System;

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
        Type.GetType("Records.Store, Records").GetMethod("StoreField").Invoke(null, new object[] { text });
    }
}
