// Blind spots: no method that runs is called unreached, and "Dead" ones, which they cannot reach, still are.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.Json;
using System.Text.Json.Serialization;
using System.Xml.Serialization;

class Commands { public static void Start() { } public static void Stop() { } }
class Order { public List<Line> Lines { get; set; } [JsonConverter(typeof(Reader))] public int Code { get; set; } public void DeadTotal() { } }
class Line { public Line(int count) { } public int Count => 1; }
class Reader : JsonConverter<int>
{
    public override int Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) => reader.GetInt32();
    public override void Write(Utf8JsonWriter writer, int value, JsonSerializerOptions options) => writer.WriteNumberValue(value);
}
public class Page { public int Number { get; set; } public bool ShouldSerializeNumber() => true; public void DeadPrint() { } }
class MarkAttribute : Attribute { public MarkAttribute(Type type) { Activator.CreateInstance(type); } public int Rank { get; set; } }
class Named { }
[Mark(typeof(Named), Rank = 1)] class Marked { }
class Box<T> where T : new() { public Box() { _ = new T(); } }
class Content { }
class Money { public static Money operator +(Money a, Money b) => a; }
class DeadClass { public DeadClass() { } public int Size => 1; }

static unsafe class Program
{
    [DllImport("libc")] static extern void qsort(int* items, nint count, nint size, delegate* unmanaged<int*, int*, int> compare);
    [UnmanagedCallersOnly] static int Compare(int* a, int* b) => *a - *b;
    static void DeadMethod() { }

    static void Main(string[] args)
    {
        typeof(Commands).GetMethod(args.Length == 0 ? "Start" : "Stop").Invoke(null, null);
        JsonSerializer.Serialize(JsonSerializer.Deserialize<Order>("""{"Lines":[{"Count":1}],"Code":1}"""));
        new XmlSerializer(typeof(Page)).Serialize(System.IO.TextWriter.Null, new Page());
        typeof(Marked).GetCustomAttribute<MarkAttribute>();
        Activator.CreateInstance(typeof(Box<>).MakeGenericType(typeof(Content)));
        dynamic money = new Money();
        _ = money + money;
        int* items = stackalloc int[] { 2, 1 };
        qsort(items, 2, 4, &Compare);
    }
}
