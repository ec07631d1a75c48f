// Today's C# without reflection: every method that runs is reachable, and "Dead" ones are proven unreached.
using System;
using System.Collections;
using System.Collections.Generic;
using System.ComponentModel;
using System.Linq;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Channels;
using System.Threading.Tasks;

Order[] orders = [new("a", new(2)), new Rush("b", new(3))];
var totals = from order in orders group order by order.Customer into each orderby each.Key select new { each.Key, Sum = Total(each.Select(one => one.Price)) };
foreach (var total in totals.Distinct()) Console.WriteLine(total);
Console.WriteLine(orders[1] with { Customer = "c" } is Rush(var name, _) ? name + orders[1] + (orders[0] == orders[1]) : "");
Console.WriteLine(Read<Money>("1") + (int)Enum.Parse<DayOfWeek>("Monday"));
Bag bag = [1, 2];
foreach (var item in bag) Log.Write($"{item} {bag[^1]}");
var model = new Model();
model.PropertyChanged += (_, change) => Console.WriteLine(change.PropertyName);
model.Name = "x";
var channel = Channel.CreateUnbounded<Order>();
await using (var pump = new Pump(channel.Writer)) await Parallel.ForEachAsync(orders, pump.SendAsync);
await foreach (var order in channel.Reader.ReadAllAsync()) Console.WriteLine(await new Later(order));
try { throw new Refusal(); } catch (Exception error) { Console.WriteLine(error.GetType().Name + error); }
using (var writer = new Shouter()) writer.WriteLine("a");
_ = new SortedSet<Order>(orders, new ByCustomer());
Console.WriteLine(System.Text.RegularExpressions.Regex.Replace("a", ".", match => DateTime.Now.ToString("s")));

static T Total<T>(IEnumerable<T> items) where T : IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T> => items.Aggregate(T.AdditiveIdentity, (a, b) => a + b);
static T Read<T>(string text) where T : IParsable<T> => T.Parse(text, null);

record Order(string Customer, Money Price) { public Money DeadTax() => Price; }
record Rush(string Customer, Money Price) : Order(Customer, Price);
record DeadOrder(string Customer) : Order(Customer, default);
readonly record struct Money(int Cents) : IAdditionOperators<Money, Money, Money>, IAdditiveIdentity<Money, Money>, IParsable<Money>
{
    public static Money AdditiveIdentity => default;
    public static Money operator +(Money a, Money b) => new(a.Cents + b.Cents);
    public static implicit operator Money(int cents) => new(cents);
    public static Money Parse(string text, IFormatProvider format) => new(int.Parse(text));
    public static bool TryParse(string text, IFormatProvider format, out Money money) => throw null;
    public Money DeadRound() => this;
}
[CollectionBuilder(typeof(Bag), nameof(Create))]
class Bag(int[] items) : IReadOnlyList<int>
{
    public static Bag Create(ReadOnlySpan<int> items) => new(items.ToArray());
    public int this[int index] => items[index];
    public int Count => items.Length;
    public IEnumerator<int> GetEnumerator() => items.AsEnumerable().GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    public void DeadClear() { }
}
[InterpolatedStringHandler]
ref struct Line(int size, int holes) { public void AppendLiteral(string text) { } public void AppendFormatted<T>(T value) { } public void DeadFlush() { } }
static class Log { public static void Write(Line line) { } }
class Model : INotifyPropertyChanged
{
    public event PropertyChangedEventHandler PropertyChanged;
    public string Name { set => PropertyChanged?.Invoke(this, new(nameof(Name))); }
    public int DeadAge => 1;
}
class Pump(ChannelWriter<Order> writer) : IAsyncDisposable
{
    public async ValueTask SendAsync(Order order, CancellationToken token) => await writer.WriteAsync(order, token);
    public ValueTask DisposeAsync() { writer.Complete(); return default; }
    public async Task DeadFlushAsync() => await Task.Yield();
}
class Later(Order order) : INotifyCompletion
{
    public Later GetAwaiter() => this;
    public bool IsCompleted => false;
    public void OnCompleted(Action next) => Task.Run(next);
    public Order GetResult() => order;
}
class Refusal : Exception { public override string Message => "no"; public virtual int DeadCode => 1; }
class Shouter : System.IO.StringWriter { public override void Write(string text) { } public void DeadWhisper() { } }
class ByCustomer : Comparer<Order> { public override int Compare(Order a, Order b) => 0; }
file class DeadReport : IDisposable { public void Dispose() { } ~DeadReport() { } }
