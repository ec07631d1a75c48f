// Every method that runs is reachable. Whatever has "Dead" in its name is proven unreached.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

interface IShape { int Area(); int DeadEdge(); int Sides() => 4; }
class Square : IShape { public int Area() => 1; public int DeadEdge() => 0; }
class Circle : IShape { int IShape.Area() => 2; int IShape.DeadEdge() => 0; public int Sides() => 0; }
class DeadShape : IShape { public int Area() => 3; public int DeadEdge() => 0; public override string ToString() => ""; }
interface IRefined : IShape { int IShape.Area() => 9; }
class Refined : IRefined { public int DeadEdge() => 0; }
class Plain { public virtual int Area() => 5; }
class Late : Plain, IShape { public int DeadEdge() => 0; }

abstract class Store<T> { public abstract void Put(T item); public virtual Store<T> Copy() => this; }
class Middle<U> : Store<List<U>> { public override void Put(List<U> item) { } }
class Leaf : Middle<int> { public override void Put(List<int> item) => base.Put(item); public override Leaf Copy() => this; }
class Twig : Leaf { public override Twig Copy() => this; }
class Hider : Store<int> { public override void Put(int item) { } public new virtual Store<int> Copy() => Dead(); Store<int> Dead() => null; }

interface ISource<out T> { T Get(); }
class Words : ISource<string> { public string Get() => ""; }
interface IZero<T> where T : IZero<T> { static abstract T Zero(); static virtual int One() => 1; static abstract void DeadStatic(); }
class Number : IZero<Number> { public static Number Zero() => null; public static void DeadStatic() { } }
struct Inner { public override bool Equals(object other) => true; public override int GetHashCode() => 0; public void DeadHelp() { } }
struct Outer { public Inner Inner; public string Text; }
struct Tick : IShape { public int Area() => 1; public int DeadEdge() => 0; }
struct Seeded { public Seeded() { } }
class Fresh { public Fresh() { } public Fresh(int overload) { DeadCall(); } static void DeadCall() { } }
class Deep { } class Lazily { } class ViaVirtual { }
class DeadArgument { public DeadArgument() { } }
class Factory<T> where T : new() { public T Make() => Program.Create<T>(); }
class Maker { public virtual object Make<T>() where T : new() => null; }
class RealMaker : Maker { public override object Make<T>() => new T(); }

class Key : IComparable<Key>, IDisposable, IEnumerable<int>
{
    public int CompareTo(Key other) => 0;
    public void Dispose() { }
    public override string ToString() => "key";
    public virtual void DeadVirtual() { }
    public IEnumerator<int> GetEnumerator() { try { yield return 1; } finally { Program.Note(); } }
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    ~Key() { Program.Note(); }
}
static class Settings { public static readonly int Size = Compute(); static int Compute() => 1; }
static class Generic<T> { public static int Count; static Generic() { } }
static class DeadSettings { public static readonly int Size = Environment.ProcessorCount; }
class Secret { Secret(int x) { } void Hidden() { } void Renamed() { } void DeadHidden() { } }

static unsafe class Pointers
{
    static void Pointed() { }
    public static void Run() { delegate*<void> pointer = &Pointed; pointer(); }
}

static class Program
{
    static event Action Changed;
    [ModuleInitializer] internal static void Start() { }
    [UnsafeAccessor(UnsafeAccessorKind.Method)] static extern void Hidden(Secret secret);
    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = "Renamed")] static extern void Other(Secret secret);
    [UnsafeAccessor(UnsafeAccessorKind.Constructor)] static extern Secret NewSecret(int x);
    public static void Note() { }
    public static T Create<T>() where T : new() => new T();
    static int Measure<T>(T shape) where T : IShape => shape.Area();
    static int Count<T>() where T : IZero<T> { T.Zero(); return T.One(); }
    static async Task WorkAsync() { await Task.Yield(); await foreach (var each in Stream()) Note(); }
    static async IAsyncEnumerable<int> Stream() { await Task.Yield(); yield return 1; }
    static async Task DeadAsync() { await Task.Yield(); DeadHelper(); }
    static IEnumerable<int> DeadIterator() { DeadHelper(); yield return 1; }
    static Action DeadLambda() => () => DeadHelper();
    static void DeadHelper() { }
    static bool Filter() => true;
    static void Keys() { var keys = new List<Key> { new(), new() }; keys.Sort(); using var key = keys[0]; _ = $"{key}" + key.Sum(); }

    static async Task Main()
    {
        foreach (var shape in new IShape[] { new Square(), new Circle(), new Refined(), new Late() }) _ = shape.Area() + shape.Sides();
        foreach (var store in new Store<List<int>>[] { new Leaf(), new Twig() }) store.Copy().Put(null);
        Store<int> hider = new Hider();
        hider.Copy().Put(1);
        ((ISource<object>)new Words()).Get();
        Count<Number>();
        Measure(default(Tick));
        _ = default(Outer).Equals(default(Outer));
        Create<Fresh>(); Create<Seeded>(); new Factory<Deep>().Make();
        _ = new Lazy<Lazily>().Value;
        ((Maker)new RealMaker()).Make<ViaVirtual>();
        _ = new List<DeadArgument>().Count + Settings.Size + Generic<int>.Count;
        Keys(); GC.Collect(); GC.WaitForPendingFinalizers();
        Changed += Note; Changed();
        Func<int> area = ((IShape)new Square()).Area;
        _ = new[] { 1 }.Select(each => each + area()).Sum();
        Pointers.Run();
        var secret = NewSecret(1); Hidden(secret); Other(secret);
        try { throw new Exception(); } catch when (Filter()) { }
        await WorkAsync();
    }
}
