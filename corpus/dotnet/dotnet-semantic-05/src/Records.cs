using System;

namespace Records;

public static class Store
{
    public static void StoreField(string text) => Console.WriteLine("stored " + text);
}

public interface IWriter
{
    void Write(string text);
}

public struct RecordWriter : IWriter
{
    void IWriter.Write(string text) => Store.StoreField(text);
}

public static class Emitter
{
    public static void EmitText<T>(string text) where T : struct, IWriter => default(T).Write(text);
}
