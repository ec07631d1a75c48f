/** Small C# programs, held to their execution. */
import { expect, test } from "bun:test";
import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DEAD, expectOutcomes, LIVE, OPEN, type Report, reach } from "../../support/bytecode.ts";
import { type TempFolder, tempFolder } from "../../support/temp.ts";
import { compile, keyOf, methodsRun, RUNTIME_CONFIG, WEB_REFERENCES } from "./sdk.ts";

const PROGRAMS = { Plain: true, Dispatch: true, Constants: true, Computed: false, Scan: false };

for (const [name, isExact] of Object.entries(PROGRAMS))
  for (const flag of ["-optimize-", "-optimize+"])
    test(`${name} with ${flag} agrees with its run`, async () => {
      using folder = tempFolder({ [`${name}.runtimeconfig.json`]: RUNTIME_CONFIG });
      const program = folder.join(`${name}.dll`);
      await compile(program, flag, join(import.meta.dir, `programs/${name}.cs`));
      const [run, semantic, imports] = await Promise.all([
        methodsRun(program),
        reach(program),
        reach(program, "--mode", "imports"),
      ]);
      const ran = ({ functions }: Report) => functions.filter((each) => run.has(keyOf(each)));
      expect(ran(semantic).length).toBeGreaterThan(5);
      const allowed = isExact ? ["reachable"] : ["reachable", "conditionally_reachable"];
      for (const report of [semantic, imports])
        expect(ran(report).filter(({ outcome }) => !allowed.includes(outcome))).toEqual([]);
      const dead = semantic.functions.filter((each) => each.name.includes("Dead"));
      expect(dead.length).toBeGreaterThan(1);
      expect(dead.filter(({ outcome }) => outcome !== "present_unreached").map(keyOf)).toEqual([]);
    });

async function build(folder: TempFolder, output: string, source: string, ...flags: string[]): Promise<string> {
  const isProgram = source.includes("Main(");
  const path = folder.write(output, "");
  await compile(path, `-target:${isProgram ? "exe" : "library"}`, folder.write(`src/${output}.cs`, source), ...flags);
  if (isProgram) folder.write(output.replace(/dll$/, "runtimeconfig.json"), RUNTIME_CONFIG);
  return path;
}

const LIBRARY = `public class Api {
  public static void Used() { Own(); } public static void Unused() { } static void Own() { } static void Never() { }
  public int Size => 1; public static async System.Threading.Tasks.Task WaitAsync() { await System.Threading.Tasks.Task.Yield(); }
}`;

test("libraries, forwarders, builds for other systems and missing assemblies", async () => {
  using folder = tempFolder();
  const old = await build(folder, "old/Facade.dll", LIBRARY);
  const library = await build(folder, "app/Library.dll", LIBRARY);
  const forward = "[assembly: System.Runtime.CompilerServices.TypeForwardedTo(typeof(Api))]";
  await build(folder, "app/Facade.dll", forward, `-r:${library}`);
  const main = "class Program { static void Main() { Api.Used(); } static void Never() { } }";
  const app = await build(folder, "app/App.dll", main, `-r:${old}`, "-platform:anycpu");
  await build(
    folder,
    "app/runtimes/win/lib/net8.0/Library.dll",
    LIBRARY.replaceAll("Own", "OnWindows"),
    "-platform:x64",
  );
  expect(await methodsRun(app)).toContain("Library:Api.Own/0");
  const expected = {
    "Api.Own": LIVE,
    "Api.OnWindows": LIVE,
    "Facade:*": LIVE,
    "Api.Unused": DEAD,
    "Api.WaitAsync": DEAD,
  };
  await expectOutcomes(app, expected);
  await expectOutcomes(app, { "Api.Own": DEAD, "Program.Never": LIVE }, "--entry", "Program.Never");
  await expectOutcomes(library, { "Api.Unused": LIVE, "Api.Size": LIVE, "Api.WaitAsync": LIVE, "Api.Never": DEAD });

  copyFileSync(folder.join("app/Facade.dll"), folder.write("elsewhere/Facade.dll", ""));
  rmSync(folder.join("app/Facade.dll"));
  await expectOutcomes(app, { "Api.Unused": OPEN, "Program.Never": DEAD });
  await expectOutcomes(app, expected, "--library-path", folder.join("elsewhere"));
});

test("a plug-in may use what is public", async () => {
  using folder = tempFolder();
  await build(folder, "Library.dll", LIBRARY);
  const main = "class P { static void Main(string[] a) { System.Reflection.Assembly.LoadFrom(a[0]); } }";
  await expectOutcomes(await build(folder, "App.dll", main), {
    "Api.Unused": OPEN,
    "Api.Own": OPEN,
    "Api.Never": DEAD,
  });
});

test("what a web framework or a test runner may call is not cleared", async () => {
  using folder = tempFolder();
  const web = `using Microsoft.AspNetCore.Builder; using Microsoft.Extensions.DependencyInjection;
    class Program { static void Main() {
      var builder = WebApplication.CreateBuilder(); builder.Services.AddControllers(); builder.Services.AddSingleton<Clock>();
      var app = builder.Build(); app.MapControllers(); app.MapPost("/", (Note note) => 1); app.Run(); } }
    public class Clock { public void Tick() { } public void Never() { } }
    public class Note { public string Text { get; set; } } public class Form { public int Age { get; set; } }
    public class HomeController(Clock clock) { public void Index(Form form) => clock.Tick(); }
    class Unrelated { public void Index() { } }`;
  const app = await build(folder, "web/App.dll", web, ...WEB_REFERENCES.map((path) => `-r:${path}`));
  const bound = { "Note.set_Text": OPEN, "Form.set_Age": OPEN, "Clock.Tick": OPEN, "Clock..ctor": LIVE };
  await expectOutcomes(app, { ...bound, "Clock.Never": DEAD, "Unrelated.Index": DEAD });

  const tests = `namespace Xunit { class FactAttribute : System.Attribute { } }
    class Tests { [Xunit.Fact] void Adds() { } static void Main() { } } static class Spare { static void Never() { } }`;
  await expectOutcomes(await build(folder, "tests/Tests.dll", tests), { "Tests.Adds": LIVE, "Spare.Never": DEAD });
});

test("a plug-in may be a friend, and another program may be run in this process", async () => {
  using folder = tempFolder();
  const host = `[assembly: System.Runtime.CompilerServices.InternalsVisibleTo("Extra")]
    class P { static void Main() { System.Reflection.Assembly.Load("Extra"); } internal static void Shared() { } }
    public class Service { public void Offered() { } }`;
  await expectOutcomes(await build(folder, "a/App.dll", host), { "P.Shared": OPEN, "Service.Offered": OPEN });

  const tool = await build(folder, "b/Tool.dll", "class Tool { static void Main() { } }");
  const app = await build(
    folder,
    "b/App.dll",
    "class P { static void Main(string[] a) { System.AppDomain.CurrentDomain.ExecuteAssembly(a[0]); } }",
  );
  expect(await methodsRun(app, tool)).toContain("Tool:Tool.Main/0");
  await expectOutcomes(app, { "Tool.Main": OPEN });
});

test("what is handed to the framework's container, logging or routing is not cleared", async () => {
  using folder = tempFolder();
  const source = `using System; using Microsoft.AspNetCore.Builder; using Microsoft.Extensions.DependencyInjection;
    using Microsoft.Extensions.Logging; using Microsoft.Extensions.Logging.Abstractions; using Microsoft.Extensions.Logging.Console;
    class Maker : IServiceProvider { public object GetService(Type type) => Activator.CreateInstance(type); }
    class Clock { } class Order { } interface IStore<T> { T Load(); } class Store<T> : IStore<T> where T : new() { public T Load() => new(); }
    class Terse() : ConsoleFormatter("") { public override void Write<T>(in LogEntry<T> e, IExternalScopeProvider s, System.IO.TextWriter w) { } }
    class TagAttribute : Attribute { } static class Pages { [Tag] public static void Home() { } }
    public static class Uses {
      static void Provider() => new Maker().GetRequiredService<Clock>();
      static void Generic(IServiceCollection all, IServiceProvider made) {
        all.AddSingleton(typeof(IStore<>), typeof(Store<>)); made.GetService<Consumer>().Use(); }
      static void Logging(ILoggingBuilder logging) => logging.AddConsoleFormatter<Terse, ConsoleFormatterOptions>();
      static void Routing(WebApplication app) => app.MapGet("/", Pages.Home); }
    struct Consumer(IStore<Order> store) { public void Use() => store.Load(); }`;
  const library = await build(folder, "Uses.dll", source, ...WEB_REFERENCES.map((path) => `-r:${path}`));
  const reached = {
    Provider: "Clock..ctor",
    Generic: "Order..ctor",
    Logging: "Terse.Write",
    Routing: "TagAttribute..ctor",
  };
  for (const [entry, sink] of Object.entries(reached)) {
    const expected = Object.fromEntries(Object.values(reached).map((each) => [each, each === sink ? OPEN : DEAD]));
    await expectOutcomes(library, expected, "--entry", `Uses.${entry}`);
  }
});

test("a reference assembly does not stand for its code, and nor does an assembly for its modules", async () => {
  using folder = tempFolder();
  const library = await build(folder, "Library.dll", LIBRARY);
  const caller = "public class Middle { public static void Go() => Api.Used(); }";
  const middle = await build(folder, "Middle.dll", caller, `-r:${library}`, "-refonly");
  const main = "class P { static void Main() => Middle.Go(); static void Never() { } }";
  await expectOutcomes(await build(folder, "App.dll", main, `-r:${middle}`), { "Api.Used": OPEN, "P.Never": DEAD });
  await expect(reach(middle)).rejects.toThrow("reference-assembly");

  const part = await build(folder, "Part.netmodule", caller, `-r:${library}`, "-target:module");
  await expectOutcomes(await build(folder, "Whole.dll", main, `-addmodule:${part}`, `-r:${library}`), {
    "Api.Used": OPEN,
  });
});

test("a plug-in in a folder of its own agrees with its run", async () => {
  using folder = tempFolder();
  const contract = await build(folder, "Contract.dll", "public interface IPlugIn { void Start(); }");
  const source =
    "class Mine : IPlugIn { void IPlugIn.Start() => Help(); static void Help() { } static void Never() { } }";
  const plugIn = await build(folder, "plugins/Mine.dll", source, `-r:${contract}`);
  copyFileSync(contract, folder.join("plugins/Contract.dll"));
  const host = `using System; using System.Linq; class P { static void Main(string[] a) {
    var types = new System.Runtime.Loader.AssemblyLoadContext("").LoadFromAssemblyPath(a[0]).GetTypes();
    ((IPlugIn)Activator.CreateInstance(types.Single(typeof(IPlugIn).IsAssignableFrom))).Start(); } }`;
  const app = await build(folder, "App.dll", host, `-r:${contract}`);
  expect(await methodsRun(app, plugIn)).toContain("Mine:Mine.Help/0");
  await expectOutcomes(app, { "Mine.Help": "no_analysis" });
  const path = ["--library-path", folder.join("plugins")];
  await expectOutcomes(app, { "Mine.Help": OPEN, "Mine.Never": DEAD }, ...path);
  await expectOutcomes(app, { "Mine.Help": OPEN }, ...path, "--mode", "imports");
});
