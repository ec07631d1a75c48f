using System;

namespace Records;

public static class Store
{
    public static void StoreField(string text) => Console.WriteLine("stored " + text);
}

public class Writer
{
    public static Writer Open() => new Writer();

    public virtual void Write(string text) => Console.WriteLine(text);
}

public sealed class RecordWriter : Writer
{
    public override void Write(string text) => Store.StoreField(text);
}
