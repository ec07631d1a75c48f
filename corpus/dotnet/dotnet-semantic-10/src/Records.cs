using System;
using System.Collections.Generic;

namespace Records;

public static class Store
{
    public static void StoreField(string text) => Console.WriteLine("stored " + text);
}

public static class Journal
{
    public static IEnumerable<string> Fields(string text)
    {
        try
        {
            yield return text;
        }
        finally
        {
            Store.StoreField(text);
        }
    }
}
