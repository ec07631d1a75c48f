/** Targets and damage, on the corpus's frozen assemblies. */
import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deflateRawSync } from "node:zlib";
import { AssayError } from "../../lib/error.ts";
import { memoryView } from "../../lib/memory-view.ts";
import { analyseBytecode } from "../../lib/reach/bytecode.ts";
import { ROOT } from "../support/assay.ts";
import { damagedBytes, damagedJson, fuzz } from "../support/damage.ts";
import { thrownBy } from "../support/errors.ts";

type Files = Record<string, Uint8Array | string | undefined>;

const frozen = (sample: string, name: string): Buffer => readFileSync(join(ROOT, "corpus/dotnet", sample, "app", name));
const sample = (name: string, folder = ""): Files =>
  Object.fromEntries(["App.dll", "App.deps.json", "Records.dll"].map((file) => [folder + file, frozen(name, file)]));

/** In this one the sink runs, through an async method. */
const LIVE = "dotnet-semantic-09";
/** In this one its package is listed and never used. */
const UNUSED = "dotnet-imports-05";
const SINK = "Records.dll:Store.StoreField";

function open(files: Files, target = "App.dll", libraryPath: string[] = []) {
  const present = Object.entries(files).flatMap(([name, content]) =>
    content === undefined ? [] : [[name, Buffer.from(content)] as const],
  );
  const request = { target: `/app/${target}`, root: null, entries: [], libraryPath, mode: "semantic" } as const;
  return analyseBytecode(request, memoryView("/app", new Map(present)))?.analysis;
}

const outcome = (...args: Parameters<typeof open>) => open(...args)?.answer(SINK).outcome;

describe("targets", () => {
  test.each(["App.dll", "App.deps.json", "."])("%s means the program", (target) => {
    expect(outcome(sample(LIVE), target)).toBe("reachable");
    expect(outcome(sample(UNUSED), target)).toBe("present_unreached");
  });

  test("a library is entered at its public surface", () => {
    expect(outcome(sample(UNUSED), "Records.dll")).toBe("reachable");
  });

  test("a project means its one build", () => {
    const project = { "Shop.csproj": "<Project><AssemblyName>App</AssemblyName></Project>" };
    const built = { ...project, ...sample(LIVE, "bin/Debug/net8.0/"), ...sample(LIVE, "bin/Debug/net8.0/publish/") };
    for (const target of ["Shop.csproj", "."]) expect(outcome(built, target)).toBe("reachable");
    expect(thrownBy(() => open(project, ".")).code).toBe("not-built");
    expect(thrownBy(() => open({ ...built, ...sample(LIVE, "bin/Release/net8.0/") }, ".")).code).toBe(
      "ambiguous-project",
    );
  });

  test("an assembly has the package that deps.json names, and may lie in a folder of packages", () => {
    const moved = {
      "Records.dll": undefined,
      "nuget/records/1.0.0/lib/net8.0/Records.dll": frozen(UNUSED, "Records.dll"),
    };
    const analysis = open({ ...sample(UNUSED), ...moved }, "App.dll", ["/app/nuget"]);
    expect(analysis?.program.containers.find(({ name }) => name === "Records.dll")?.packages).toEqual([
      { ecosystem: "NuGet", name: "Records", version: "1.0.0" },
    ]);
    expect(analysis?.answer(SINK).outcome).toBe("present_unreached");
  });

  test("a PE file without a CLI header is no assembly", () => {
    const bytes = frozen(LIVE, "App.dll");
    bytes.writeUInt32LE(0, bytes.readUInt32LE(0x3c) + 24 + 96 + 14 * 8);
    expect(open({ "App.dll": bytes })).toBeUndefined();
  });
});

describe("deps.json", () => {
  const text = frozen(UNUSED, "App.deps.json").toString();

  test.each([
    ["a byte order mark", `\ufeff${text}`],
    ["CRLF", text.replaceAll("\n", "\r\n")],
    ["UTF-16", Buffer.from(`\ufeff${text}`, "utf16le")],
    ["comments", `// made by hand\n${text.replace("{", "{ /* see https://example.org */")}`],
    ["backslashes", text.replace("lib/net8.0/", "lib\\\\net8.0\\\\")],
  ])("may have %s", (_, variant) => {
    const { containers = [] } = open({ ...sample(UNUSED), "App.deps.json": variant })?.program ?? {};
    expect(containers.map(({ name, packages }) => `${name} ${packages[0]?.name}`)).toEqual([
      "App.dll App",
      "Records.dll Records",
    ]);
  });

  test.each(["", "[]", "{}", text.slice(0, 200), text.replace("v8.0", "v9.0")])("damage %# is an error", (damaged) => {
    expect(thrownBy(() => open({ ...sample(UNUSED), "App.deps.json": damaged })).code).toBe("damaged-file");
  });
});

describe("packages", () => {
  const LISTED = {
    "Meta/2.0.0": ["package", {}],
    "Native/2.0.0": ["package", { native: { "runtimes/linux-x64/native/libnative.so": {} } }],
    "Texts/2.0.0": ["package", { resources: { "lib/net8.0/de/Texts.resources.dll": {} } }],
    "runtimepack.Microsoft.NETCore.App.Runtime.linux-x64/8.0.1": ["runtimepack", { runtime: { "System.dll": {} } }],
    "System.Runtime/8.0.0.0": ["referenceassembly", { compileOnly: true }],
  };
  const deps = JSON.parse(frozen(UNUSED, "App.deps.json").toString());
  for (const [key, [type, entry]] of Object.entries(LISTED)) {
    deps.targets[deps.runtimeTarget.name][key] = entry;
    deps.libraries[key] = { type };
  }

  test("each is a container, and one whose code is not read is never cleared", () => {
    const analysis = open({ ...sample(UNUSED), "App.deps.json": JSON.stringify(deps) });
    const names = analysis?.program.containers.flatMap(({ packages }) => packages.map(({ name }) => name)) ?? [];
    expect(Object.fromEntries(names.map((name) => [name, analysis?.answer(`${name}:*`).outcome]))).toEqual({
      App: "reachable",
      Records: "present_unreached",
      Meta: "conditionally_reachable",
      Native: "conditionally_reachable",
      Texts: "conditionally_reachable",
      "Microsoft.NETCore.App.Runtime.linux-x64": "conditionally_reachable",
    });
  });
});

describe("settings", () => {
  const hooked = JSON.stringify({ runtimeOptions: { configProperties: { STARTUP_HOOKS: "Hook" } } }, null, 2);
  const withSettings = (content: Files[string]): Files => ({ ...sample(UNUSED), "App.runtimeconfig.json": content });

  test.each([
    ["plain text", hooked],
    ["a byte order mark and CRLF", `\ufeff${hooked.replaceAll("\n", "\r\n")}`],
    ["UTF-16", Buffer.from(`\ufeff${hooked}`, "utf16le")],
  ])("a start-up hook is seen in %s", (_, content) => {
    expect(outcome(withSettings(content))).toBe("conditionally_reachable");
  });

  test("a comment is no setting, and damage is an error", () => {
    expect(outcome(withSettings("{ // no STARTUP_HOOKS\r\n}"))).toBe("present_unreached");
    expect(thrownBy(() => open(withSettings(hooked.slice(0, 30)))).code).toBe("damaged-file");
  });

  test("a type that the .config file names may be used", () => {
    const naming = (type: string): Files => ({
      ...sample(UNUSED),
      "App.dll.config": `<add type="${type}, Records" />`,
    });
    expect(outcome(naming("Records.Store"))).toBe("conditionally_reachable");
    expect(outcome(naming("Records.Other"))).toBe("present_unreached");
  });
});

describe("assemblies", () => {
  test.each([
    ["missing-assembly", undefined],
    ["damaged-assembly", "not a program"],
    ["damaged-assembly", frozen(LIVE, "Records.dll").subarray(0, 700)],
  ])("one that cannot be read is the blind spot %s", (code, content) => {
    const analysis = open({ ...sample(LIVE), "Records.dll": content });
    expect(analysis?.graph.blindSpots().map((each) => each.code)).toContain(code);
    expect(analysis?.answer(SINK).outcome).not.toBe("present_unreached");
  });

  /** The outcome, or the code of a clear error. Any other error fails the test. */
  function attempt(name: string, bytes: Uint8Array): string | undefined {
    try {
      const analysis = open({ ...sample(LIVE), [name]: bytes });
      analysis?.functions();
      return analysis?.answer(SINK).outcome;
    } catch (error) {
      if (error instanceof AssayError) return error.code;
      throw error;
    }
  }

  test.each(["App.dll", "Records.dll"])("no cut through %s clears a live sink", (name) => {
    const whole = frozen(LIVE, name);
    const outcomes = new Set<string | undefined>();
    for (let size = 0; size < whole.length; size += 131) outcomes.add(attempt(name, whole.subarray(0, size)));
    expect(outcomes).not.toContain("present_unreached");
    expect(outcomes.size).toBeGreaterThan(1);
  });

  test.each(["App.dll", "Records.dll"])("changed bytes in %s cause no crash", (name) =>
    fuzz(damagedBytes(frozen(LIVE, name)), (bytes) => attempt(name, bytes), 60),
  );

  test("nor do changed bytes in a single-file program", () => {
    const mark = Buffer.from("8b1202b96a612038727b930214d7a03213f5b9e6efae3318ee3b2dce24b36aae", "hex");
    const word = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
    const launcher = Buffer.concat([word(0), mark, Buffer.from("hostfxr_main_startupinfo\0App.dll\0")]);
    const [parts, entries] = [
      [launcher],
      [Buffer.from("0600000000000000" + "03000000" + "00", "hex"), Buffer.alloc(40)],
    ];
    for (const [name, content] of Object.entries(sample(LIVE))) {
      const packed = deflateRawSync(content);
      entries.push(
        ...[Buffer.concat(parts).length, content.length, packed.length].map(word),
        Buffer.of(1, name.length),
        Buffer.from(name),
      );
      parts.push(packed);
    }
    const header = Buffer.concat(parts).length;
    const whole = Buffer.concat([...parts, ...entries]).fill(word(header), 0, 8);
    const outcome = (App: Uint8Array) => open({ App }, "App")?.answer(SINK).outcome;
    expect(outcome(whole)).toBe("reachable");
    return fuzz(damagedBytes(whole, [...whole.keys()].slice(header)), outcome, 40);
  });

  test("nor does damage to the list of dependencies, which never clears a live sink", () =>
    fuzz(
      damagedJson(JSON.parse(frozen(LIVE, "App.deps.json").toString())),
      (text) => expect(attempt("App.deps.json", Buffer.from(text))).not.toBe("present_unreached"),
      40,
    ));
});
