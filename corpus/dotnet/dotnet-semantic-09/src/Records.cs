using System;
using System.Threading.Tasks;

namespace Records;

public static class Store
{
    public static void StoreField(string text) => Console.WriteLine("stored " + text);
}

public static class Journal
{
    public static async Task SaveAsync(string text)
    {
        await Task.Yield();
        Store.StoreField(text);
    }
}
