using System;

namespace Records;

public static class Store
{
    public const int Limit = 32;

    public static void StoreField(string text) => Console.WriteLine("stored " + text);
}
