using System;

namespace Records;

public static class Store
{
    public static void StoreField(string text) => Console.WriteLine("stored " + text);
}

public static class Journal
{
    public static readonly string Name;

    static Journal()
    {
        Store.StoreField("opened");
        Name = "journal";
    }
}
