// Each namespace is analysed alone, from its Case.Run, so that no blind spot hides the lack of another.
// No method of it that runs is called unreached, and its "Dead" ones are.
using System;
using System.Collections;
using System.Collections.Generic;
using System.ComponentModel;
using System.ComponentModel.DataAnnotations;
using System.Data.Common;
using System.Diagnostics.Tracing;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Serialization;
using System.Security.Cryptography;
using System.Text.Json;
using System.Text.Json.Serialization;

[assembly: AssemblyAttributes.Job([typeof(AssemblyAttributes.Job)])]

static class Program
{
    static void Main()
    {
        foreach (var type in typeof(Program).Assembly.GetTypes().Where(each => each.Name == "Case")) type.GetMethod("Run").Invoke(null, null);
    }
}

namespace DynamicArguments
{
    class Name { public static implicit operator Name(string text) => null; }
    class Title { public static implicit operator Title(string text) => null; }
    class Greeter { public void Greet(Name name) { } public Title Title { get; set; } public void DeadGreet() { } }
    static class Case { public static void Run() { dynamic greeter = new Greeter(); greeter.Greet("a"); greeter.Title = "b"; } }
}
namespace DynamicIndex
{
    class Key { public static implicit operator Key(int number) => null; }
    class Table { public int this[Key key] => 1; public void Dead() { } }
    static class Case { public static void Run() { dynamic table = new Table(); _ = table[1]; } }
}
namespace DynamicConstructor
{
    class Size { public static implicit operator Size(int number) => null; }
    class Box { public Box(Size size) { } public void Dead() { } }
    static class Case { public static void Run() { dynamic number = 1; _ = new Box(number); } }
}
namespace DelegateAttributes
{
    class RouteAttribute : Attribute { public RouteAttribute(string path) { } }
    static class Handlers { [Route("/")] public static void Home() { } public static void Dead() { } }
    static class Case { public static void Run() => ((Action)Handlers.Home).Method.GetCustomAttribute<RouteAttribute>(); }
}
namespace ReboundMethod
{
    class Order { public static void Check() { } }
    static class Case
    {
        static void Visit<T>() => typeof(T).GetMethod("Check")?.Invoke(null, null);
        static void Dead() { }
        public static void Run() => new Action(Visit<object>).Method.GetGenericMethodDefinition().MakeGenericMethod(typeof(Order)).Invoke(null, null);
    }
}
namespace GenericByName
{
    class Order { public static void Check() { } public static void Dead() { } }
    class Checker<T> { public Checker() => typeof(T).GetMethod("Check").Invoke(null, null); }
    static class Case { public static void Run() => Activator.CreateInstance(Type.GetType("GenericByName.Checker`1[GenericByName.Order]")); }
}
namespace ExpressionTypes
{
    class Address { public void Dead() { } }
    class Person { public Address Home => null; }
    static class Case { public static void Run() { Expression<Func<Person, Address>> tree = each => each.Home; Activator.CreateInstance(tree.Body.Type); } }
}
namespace QueryTypes
{
    class Row { public void Dead() { } }
    static class Case { public static void Run() => Activator.CreateInstance(new List<Row>().AsQueryable().ElementType); }
}
namespace ArrayTypes
{
    class Cell { public void Dead() { } }
    static class Case { public static void Run() => Activator.CreateInstance(Type.GetTypeArray([new Cell[0]])[0].GetElementType()); }
}
namespace Container
{
    interface IClock { int Now(); int DeadNow(); }
    class Clock : IClock { public int Now() => 1; public int DeadNow() => 0; }
    interface IStore<T> { T Load(); }
    class Store<T> : IStore<T> where T : new() { public T Load() => new(); }
    class Order { }
    class Service(IClock clock, IStore<Order> store) { public void Work() { clock.Now(); store.Load(); } }
    static class Case
    {
        static readonly Dictionary<Type, Type> map = new() { [typeof(IClock)] = typeof(Clock), [typeof(IStore<>)] = typeof(Store<>) };
        static object Resolve(Type type)
        {
            type = type.IsGenericType ? map[type.GetGenericTypeDefinition()].MakeGenericType(type.GenericTypeArguments) : map.GetValueOrDefault(type, type);
            var constructor = type.GetConstructors().Single();
            return constructor.Invoke([.. constructor.GetParameters().Select(each => Resolve(each.ParameterType))]);
        }
        public static void Run() => ((Service)Resolve(typeof(Service))).Work();
    }
}
namespace QueryProvider
{
    class Row { public int Id { get; set; } public void Dead() { } }
    class Rows<T> : IQueryable<T>, IQueryProvider
    {
        public Type ElementType => null;
        public Expression Expression => Expression.Constant(this);
        public IQueryProvider Provider => this;
        public IQueryable CreateQuery(Expression tree) => null;
        public IQueryable<U> CreateQuery<U>(Expression tree) => null;
        public object Execute(Expression tree) => null;
        public U Execute<U>(Expression tree) => JsonSerializer.Deserialize<U>("""{"Id":1}""");
        public IEnumerator<T> GetEnumerator() => null;
        IEnumerator IEnumerable.GetEnumerator() => null;
    }
    static class Case { public static void Run() => new Rows<Row>().First(); }
}
namespace Algorithms
{
    public class Digest : HashAlgorithm
    {
        public override void Initialize() { }
        protected override void HashCore(byte[] bytes, int start, int size) { }
        protected override byte[] HashFinal() => [];
        public void Dead() { }
    }
    static class Case { public static void Run() { CryptoConfig.AddAlgorithm(typeof(Digest), "mine"); CryptoConfig.CreateFromName("mine"); } }
}
namespace AlgorithmByName
{
    public class Random : RandomNumberGenerator { public override void GetBytes(byte[] data) { } public void Dead() { } }
    static class Case { public static void Run() => RandomNumberGenerator.Create("AlgorithmByName.Random, Kinds").GetBytes(new byte[1]); }
}
namespace Providers
{
    public class Factory : DbProviderFactory { public static readonly Factory Instance = new(); public void Dead() { } }
    static class Case { public static void Run() { DbProviderFactories.RegisterFactory("mine", "Providers.Factory, Kinds");
        DbProviderFactories.GetFactory("mine"); } }
}
namespace ArrayInitialise
{
    struct Slot { public Slot() { } public void Dead() { } }
    static class Case { public static void Run() => new Slot[1].Initialize(); }
}
namespace Emitted
{
    class Refusal : Exception { public void Dead() { } }
    static class Case
    {
        public static void Run()
        {
            var method = new DynamicMethod("", null, null, typeof(Case).Module, true);
            method.GetILGenerator().ThrowException(typeof(Refusal));
            try { method.CreateDelegate<Action>()(); } catch (Refusal) { }
        }
    }
}
namespace EmittedSubclass
{
    public abstract class Repository { public virtual void Save() { } public void Dead() { } }
    static class Case
    {
        public static void Run()
        {
            var module = AssemblyBuilder.DefineDynamicAssembly(new("Proxies"), AssemblyBuilderAccess.Run).DefineDynamicModule("Proxies");
            ((Repository)Activator.CreateInstance(module.DefineType("Proxy", TypeAttributes.Public, typeof(Repository)).CreateType())).Save();
        }
    }
}
namespace EmittedDefault
{
    public interface IGreeter { void Greet() { } }
    static class Case
    {
        static void Dead() { }
        public static void Run()
        {
            var module = AssemblyBuilder.DefineDynamicAssembly(new("Mocks"), AssemblyBuilderAccess.Run).DefineDynamicModule("Mocks");
            ((IGreeter)Activator.CreateInstance(module.DefineType("Mock", TypeAttributes.Public, null, [typeof(IGreeter)]).CreateType())).Greet();
        }
    }
}
namespace Proxies
{
    public interface IApi { void Call(); }
    public class Recorder : DispatchProxy { protected override object Invoke(MethodInfo method, object[] arguments) => null; }
    static class Case { static void Dead() { } public static void Run() => DispatchProxy.Create<IApi, Recorder>().Call(); }
}
namespace Polymorphic
{
    [JsonDerivedType(typeof(Cat), "cat")] abstract record Animal;
    record Cat(Paw[] Paws, Dictionary<string, Toy> Toys) : Animal, IJsonOnDeserialized { void IJsonOnDeserialized.OnDeserialized() { } }
    record struct Paw(int Claws);
    [JsonConverter(typeof(Toys))] class Toy { public void Dead() { } }
    class Toys : JsonConverterFactory
    {
        public override bool CanConvert(Type type) => true;
        public override JsonConverter CreateConverter(Type type, JsonSerializerOptions options) =>
            (JsonConverter)Activator.CreateInstance(typeof(Blank<>).MakeGenericType(type));
    }
    class Blank<T> : JsonConverter<T> where T : new()
    {
        public override T Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) => new();
        public override void Write(Utf8JsonWriter writer, T value, JsonSerializerOptions options) => writer.WriteNullValue();
    }
    static class Case
    {
        public static void Run() => JsonSerializer.Serialize(JsonSerializer.Deserialize<Animal>("""{"$type":"cat","Paws":[{"Claws":1}],"Toys":{"a":1}}"""));
    }
}
namespace Contracts
{
    [DataContract, KnownType(nameof(Known))] class Note { [DataMember] object Body { get; set; } = new Text(); static Type[] Known() => [typeof(Text)];
        [OnSerializing] void Before(StreamingContext context) { } }
    [DataContract] class Text { [DataMember] int Size { get; set; } public void Dead() { } }
    static class Case { public static void Run() => new DataContractSerializer(typeof(Note)).WriteObject(System.IO.Stream.Null, new Note()); }
}
namespace Validation
{
    class EvenAttribute : ValidationAttribute { public override bool IsValid(object value) => false; }
    public class Rules { public static ValidationResult Check(int value) => null; }
    public class Messages { public static string Odd => "odd"; }
    class Form { [Even(ErrorMessageResourceType = typeof(Messages), ErrorMessageResourceName = "Odd"), CustomValidation(typeof(Rules), "Check")]
        public int Age { get; set; } }
    static class Case { static void Dead() { } public static void Run() { var form = new Form(); Validator.TryValidateObject(form, new(form), [], true); } }
}
namespace Converters
{
    [TypeConverter(typeof(Parser))] class Colour { }
    class Parser : TypeConverter {
        public override object ConvertFrom(ITypeDescriptorContext context, System.Globalization.CultureInfo culture, object value) => null; }
    static class Case { static void Dead() { } public static void Run() => TypeDescriptor.GetConverter(typeof(Colour)).ConvertFromString(""); }
}
namespace DefaultValues
{
    [TypeConverter(typeof(Parser))] class Colour { }
    class Parser : TypeConverter {
        public override object ConvertFrom(ITypeDescriptorContext context, System.Globalization.CultureInfo culture, object value) => null; }
    class Theme { [DefaultValue(typeof(Colour), "red")] public int Ink; }
    static class Case { static void Dead() { } public static void Run() => typeof(Theme).GetField("Ink").GetCustomAttributes(true); }
}
namespace Events
{
    [EventData] class Payload { public int Size => 1; public void Dead() { } }
    class Log : EventSource { public Log() : base(EventSourceSettings.EtwSelfDescribingEventFormat) { } [Event(1)] public void Sent(Payload payload)
        => WriteEvent(1, payload); }
    class Listener : EventListener { protected override void OnEventWritten(EventWrittenEventArgs written) { } }
    static class Case { public static void Run() { using var listener = new Listener(); using
        var log = new Log(); listener.EnableEvents(log, EventLevel.Verbose); log.Sent(new()); } }
}
namespace Interop
{
    class Buffer : SafeHandle { public Buffer() : base(0, true) { } public override bool IsInvalid => false; protected override bool ReleaseHandle() => true; }
    class Text : ICustomMarshaler
    {
        public static ICustomMarshaler GetInstance(string cookie) => new Text();
        public nint MarshalManagedToNative(object value) => Marshal.StringToHGlobalAnsi("");
        public object MarshalNativeToManaged(nint pointer) => null;
        public void CleanUpManagedData(object value) { }
        public void CleanUpNativeData(nint pointer) { }
        public int GetNativeDataSize() => -1;
    }
    static class Case
    {
        [DllImport("libc")] static extern int strlen([MarshalAs(UnmanagedType.CustomMarshaler, MarshalTypeRef = typeof(Text))] string text);
        [DllImport("libc")] static extern Buffer malloc(nint size);
        static void Dead() { }
        public static void Run() { strlen(""); malloc(1).Dispose(); }
    }
}
namespace InteropByPointer
{
    class Buffer : SafeHandle { public Buffer() : base(0, true) { } public override bool IsInvalid => false; protected override bool ReleaseHandle() => true; }
    delegate Buffer Allocate(nint size);
    static class Case
    {
        static void Dead() { }
        public static void Run()
            => Marshal.GetDelegateForFunctionPointer<Allocate>(NativeLibrary.GetExport(NativeLibrary.Load("libc.so.6"), "malloc"))(1).Dispose();
    }
}
namespace Structures
{
    [StructLayout(LayoutKind.Sequential)] class Header { public int Size = 1; public void Dead() { } }
    static class Case { public static void Run() => Marshal.PtrToStructure<Header>(Marshal.AllocHGlobal(8)); }
}
namespace Descriptions
{
    class LabelAttribute(string text) : Attribute { public string Text => text; }
    class DeadLabel { public void Show() { } }
    enum State { [Label("on")] On }
    static class Case
    {
        static string Describe(Enum value) => value.GetType().GetMember(value.ToString())[0].GetCustomAttribute<LabelAttribute>().Text;
        public static void Run() => Describe(State.On);
    }
}
namespace Resources
{
    class Set : System.Resources.ResourceSet { public Set(System.IO.Stream stream) { } public void Dead() { } }
    static class Case { public static void Run() => _ = new System.Resources.ResourceManager("Texts", typeof(Case).Assembly, typeof(Set)); }
}
namespace Accessors
{
    class Vault { static Vault() { } static int count; void Dead() { } }
    static class Case
    {
        [UnsafeAccessor(UnsafeAccessorKind.StaticField, Name = "count")] static extern ref int Count(Vault vault);
        public static void Run() => Count(null)++;
    }
}
namespace InheritedAttributes
{
    class NoteAttribute<T> : Attribute where T : new() { public NoteAttribute() => _ = new T(); }
    class Author { public void Dead() { } }
    [Note<Author>] class Parent { }
    class Child : Parent { }
    static class Case { public static void Run() => typeof(Child).GetCustomAttributes(true); }
}
namespace ReflectedSerialiser
{
    class Order { public int Id { get; set; } public void Dead() { } }
    static class Case
    {
        public static void Run() => typeof(JsonSerializer).GetMethod("Deserialize", [typeof(string), typeof(JsonSerializerOptions)])
            .MakeGenericMethod(typeof(Order)).Invoke(null, ["""{"Id":1}""", null]);
    }
}
namespace LateBinding
{
    public class Name { public static implicit operator Name(string text) => null; }
    public class Greeter { public void Greet(Name name) { } }
    static class Case
    {
        static void Dead() { }
        public static void Run()
            => Microsoft.VisualBasic.CompilerServices.NewLateBinding.LateCall(new Greeter(), null, "Greet", ["a"], null, null, null, true);
    }
}
namespace Lists
{
    class Row : INotifyPropertyChanged { public event PropertyChangedEventHandler PropertyChanged; }
    static class Case { static void Dead() { } public static void Run() => new BindingList<Row>().AddNew(); }
}
namespace DynamicGenerics
{
    class Order { public static void Check() { } public void Dead() { } }
    static class Case
    {
        static void Visit<T>(List<T> items) => typeof(T).GetMethod("Check").Invoke(null, null);
        public static void Run() => Visit((dynamic)new List<Order>());
    }
}
namespace DynamicOverloads
{
    struct Celsius { public static implicit operator double(Celsius value) => 0; public void Dead() { } }
    static class Case { public static void Run() => Math.Abs((dynamic)default(Celsius)); }
}
namespace AssemblyAttributes
{
    class Job { public void Dead() { } }
    class JobAttribute(Type[] types) : Attribute { public object Make() => Activator.CreateInstance(types[0]); }
    static class Case { public static void Run() => typeof(Case).Assembly.GetCustomAttribute<JobAttribute>().Make(); }
}
namespace StateMachines
{
    static class Case
    {
        static IEnumerable<int> Count() { yield return 1; }
        static void Dead() { }
        public static void Run() => Activator.CreateInstance(typeof(Case).GetNestedTypes(BindingFlags.NonPublic)[0], 0);
    }
}
namespace Callers
{
    class AuditAttribute : Attribute { }
    static class Audit { public static void Note() => new System.Diagnostics.StackFrame(1).GetMethod().GetCustomAttribute<AuditAttribute>(); }
    static class Case { static void Dead() { } [Audit, MethodImpl(MethodImplOptions.NoOptimization)] public static void Run() => Audit.Note(); }
}
namespace DeclaredValues
{
    class Engine { public void Start() { } public void Dead() { } }
    class Car { public static Engine Spare = new(); }
    static class Case { public static void Run() { var part = typeof(Car).GetField("Spare").GetValue(null);
        part.GetType().GetMethod("Start").Invoke(part, null); } }
}
namespace BaseTypes
{
    class Order { public void Dead() { } }
    class Handler<T> { }
    class Orders : Handler<Order> { }
    static class Case { public static void Run() => Activator.CreateInstance(typeof(Orders).BaseType.GenericTypeArguments[0]); }
}
namespace Constraints
{
    class Entity { public void Dead() { } }
    class Table<T> where T : Entity { }
    static class Case { public static void Run() => Activator.CreateInstance(typeof(Table<>).GetGenericArguments()[0].GetGenericParameterConstraints()[0]); }
}
namespace InterfaceMaps
{
    interface ISeed { static abstract void Sow(); }
    class Wheat : ISeed { static void ISeed.Sow() { } public void Dead() { } }
    static class Case
    {
        static void Plant<T>() where T : ISeed => T.Sow();
        public static void Run()
            => typeof(Case).GetMethod("Plant", BindingFlags.NonPublic | BindingFlags.Static).MakeGenericMethod(typeof(Wheat)).Invoke(null, null);
    }
}
namespace Untyped
{
    class Row { public int Id => 1; public void Dead() { } }
    static class Case { public static void Run() => JsonSerializer.Serialize(new Dictionary<string, IEnumerable> { ["a"] = new[] { new Row() } }); }
}
namespace Nodes
{
    class Row { public int Id => 1; public void Dead() { } }
    static class Case { public static void Run() { var list = new System.Text.Json.Nodes.JsonArray(); list.Add(new Row()); list.ToJsonString(); } }
}
namespace Faults
{
    class Refusal : Exception { public int Code => 1; public void Dead() { } }
    record Reply(Tuple<Exception> Error);
    static class Case { public static void Run() => JsonSerializer.Serialize(new Reply(new(new Refusal()))); }
}
