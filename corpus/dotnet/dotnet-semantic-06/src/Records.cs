using System;

namespace Records;

public static class Store
{
    public static void StoreField(string text) => Console.WriteLine("stored " + text);
}

public sealed class Journal
{
    public event Action<string> Saved;

    public static void OnSave(string text) => Store.StoreField(text);

    public void Publish(string text) => Saved?.Invoke(text);
}
