/** Go executables, built by the Go on the path. Coverage of a run is the referee: nothing that ran may be cleared. */
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { mkdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { AssayError } from "../../../lib/error.ts";
import { createHost } from "../../../lib/host/host.ts";
import { memoryView } from "../../../lib/memory-view.ts";
import { ElfObject } from "../../../lib/native/elf/object.ts";
import { FunctionTable } from "../../../lib/native/go/tables.ts";
import { ReachReport, SinkResult } from "../../../lib/reach/documents.ts";
import type { NamedFunction, Subject } from "../../../lib/reach/subject.ts";
import { openGo } from "../../../lib/reach/subjects/go.ts";
import { suppresses } from "../../../lib/trace/vocabulary.ts";
import { assay } from "../../support/assay.ts";
import { damagedBytes, fuzz } from "../../support/damage.ts";
import { testData } from "../../support/data.ts";
import { tempFolder } from "../../support/temp.ts";
import { outputOf } from "../native/binutils.ts";
import { reachAll } from "../native/verdicts.ts";
import { EXPECTED, FILES, go } from "./program.ts";

const app = tempFolder(FILES);
afterAll(() => app[Symbol.dispose]());

const { files } = createHost({ read: ["/"] });
const REQUEST = {
  root: "/",
  libraryPath: [],
  entries: [],
  assume: [],
  mode: "semantic",
  tags: [],
  environment: {},
} as const;
const CGO = { CGO_ENABLED: "1" };
const STRIPPED = "-ldflags=-s -w";

const open = (target: string): Subject => openGo({ ...REQUEST, target }, files) as Subject;

async function build(name: string, flags: string[], env = {}, folder = app): Promise<string> {
  await go(folder.path, ["build", ...flags, "-o", folder.join(name), "."], env);
  return folder.join(name);
}

function ask(subject: Subject, importPath: string, name: string, namedBy: NamedFunction["namedBy"] = "advisory") {
  const installed = subject.packages.find((each) => importPath.startsWith(each.name)) ?? subject.packages[0];
  return subject.answerFunction(installed as Subject["packages"][number], { importPath, name, namedBy });
}

const summary = ({ outcome, reasons }: SinkResult): string =>
  outcome === "reachable" || outcome === "absent" ? outcome : `${outcome} ${reasons[0]?.code}`;

let stripped: string;
beforeAll(async () => {
  stripped = await build("stripped", [STRIPPED]);
});

test("the expectations agree with what runs", async () => {
  mkdirSync(app.join("counters"));
  const covered = await build("covered", ["-cover", "-coverpkg=example.com/..."]);
  await outputOf([covered], { env: { GOCOVERDIR: app.join("counters") } });
  const listing = await go(app.path, ["tool", "covdata", "func", "-i", app.join("counters")]);
  const ran = new Map(
    Array.from(listing.matchAll(/^(\S+):\s+\S+\s+([\d.]+)%/gm), ([, place, share]) => [place, Number(share) > 0]),
  );
  for (const { place, expected } of EXPECTED)
    expect([place, ran.get(place)]).toEqual([place, !/^(absent|no_analysis)/.test(expected)]);
});

test.each([
  ["with symbols", [], {}],
  ["stripped", [STRIPPED], {}],
  ["position-independent", [STRIPPED, "-buildmode=pie"], {}],
  ["externally linked", [`${STRIPPED} -linkmode=external`], CGO],
  ["externally linked and position-independent", [`${STRIPPED} -linkmode=external`, "-buildmode=pie"], CGO],
])("answers advisories on a program that is %s", async (name, flags, env) => {
  const subject = open(await build(name.replaceAll(" ", "-"), flags, env));
  for (const { importPath, name, expected } of EXPECTED) {
    const result = ask(subject, importPath, name);
    expect(SinkResult.parse(result)).toEqual(result);
    if (expected === "*") expect([name, suppresses(result.outcome)]).toEqual([name, false]);
    else expect([name, summary(result)]).toEqual([name, expected]);
  }
  expect(subject.unlisted).toEqual([]);
});

describe("a stripped program", () => {
  test("lists its modules, and what replaces them", () => {
    const [standard, ...modules] = open(stripped).packages.map(({ purl }) => purl.replace("pkg:golang/", ""));
    expect(standard).toMatch(/^stdlib@v1\.\d+\.\d+/);
    expect(modules).toEqual([
      "example.com/app",
      "example.com/constants@v1.2.3",
      "example.com/dotted.v2@v1.2.3",
      "example.org/fork@v1.5.0",
      "example.com/forked@v1.2.3",
      "example.com/lib@v1.2.3",
      "example.com/local@v1.2.3",
    ]);
  });

  test.each([
    ["example.org/fork", "Used", "reachable"],
    ["example.org/fork", "Unused", "absent"],
    ["example.com/lib", "(*Job).Stop", "reachable"],
    ["example.com/lib", "*", "reachable"],
    ["example.com/lib/other", "*", "absent"],
    ["example.com/lib", "Outer.Callback", "conditionally_reachable not-a-function"],
    ["example.com/lib", "Outer.promoted", "conditionally_reachable not-a-function"],
    ["example.com/lib", "Job", "conditionally_reachable not-a-function"],
    ["example.com/lib", "lib::Called", "no_analysis not-located"],
    ["example.com/lib", "lib.Called", "conditionally_reachable not-a-function"],
    ["example.com/library", "Called", "no_analysis not-located"],
    ["math/bits", "Mul64", "conditionally_reachable intrinsic"],
    ["net/http", "Server.Serve", "absent"],
  ])("answers an advisory on %s %s", (importPath, name, expected) => {
    expect(summary(ask(open(stripped), importPath, name))).toBe(expected);
  });

  test("proves nothing of a name that a user typed, or of a whole module", async () => {
    const subject = open(stripped);
    expect(summary(ask(subject, "example.com/lib", "Unused", "user"))).toBe("no_analysis not-located");
    expect(subject.packages.filter((each) => suppresses(subject.answerPackage(each).outcome))).toEqual([]);
    const { results } = await reachAll(stripped, { sinks: ["example.com/lib.Unused", "lib.Caled"] });
    expect(results.map(summary)).toEqual(["no_analysis not-located", "no_analysis not-located"]);
    expect(results[1]?.suggestions).toContain("example.com/lib.Called");
  });

  test("gives paths with source lines, however the sink is written", async () => {
    const place = EXPECTED.find(({ name }) => name === "Inlined")?.place as string;
    const sinks = ["example.com/lib.Inlined", "example.com/lib:Inlined", "lib.Inlined", "Inlined", place];
    const report = await reachAll(stripped, {
      sinks: [...sinks, "example.com/dotted.v2.Used", "lib.(*List[int]).Push"],
    });
    expect(ReachReport.parse(report).results).toEqual(report.results);
    for (const { trace } of report.results.slice(0, sinks.length)) {
      expect(trace.judgment).toBe("unguarded");
      expect(trace.hops).toMatchObject([
        { function: "main.main", file: app.join("main.go") },
        {
          function: "example.com/lib.Inlined",
          via: "inlined",
          file: expect.stringMatching(/lib\.go$/),
          line: Number(place.split(":")[1]),
        },
      ]);
    }
    expect(report.results.map(summary)).toEqual(report.results.map(() => "reachable"));
    expect(report.functions?.filter(({ outcome }) => suppresses(outcome))).toEqual([]);
  });

  test("starts at a declared entry, and refuses an unknown one", async () => {
    const { results } = await reachAll(stripped, { entries: ["lib.Called"], sinks: ["lib.Called", "dotted.v2:Used"] });
    expect(results.map(summary)).toEqual(["reachable", "conditionally_reachable kept-by-linker"]);
    await expect(reachAll(stripped, { entries: ["lib.Missing"] })).rejects.toMatchObject({ code: "unknown-entry" });
  });
});

describe("damage", () => {
  const edited = (edit: (bytes: Buffer) => void): Subject | undefined => {
    const bytes = readFileSync(stripped);
    edit(bytes);
    return open(app.write("damaged", bytes));
  };
  const replaceAll = (before: string, after: string) => (bytes: Buffer) => {
    for (let at = bytes.indexOf(before); at >= 0; at = bytes.indexOf(before, at + 1)) bytes.write(after, at);
  };
  const tableIn = (bytes: Buffer): { start: number; end: number } => {
    const { file } = new ElfObject("stripped", stripped, bytes);
    const [{ start, end }] = (FunctionTable.find(file) as FunctionTable).extent as [{ start: number; end: number }];
    const offset = file.offsetOf(start, 1, "the table");
    return { start: offset, end: offset + end - start };
  };

  test.each([
    [
      "a table of another format",
      (bytes: Buffer) => bytes.writeUInt32LE(0x12345678, tableIn(bytes).start),
      "go-tables-unread",
    ],
    ["a package under another name", replaceAll("example.com/lib.", "Xk3j9AqLmN0pQrS."), "renamed-function"],
    ["a runtime under another name", replaceAll("runtime.", "aB3dE5g."), "go-tables-incomplete"],
    ["a release that is not known", replaceAll("go1.", "go2."), "go-tables-unread"],
  ])("%s clears nothing", (_, edit, code) => {
    const subject = edited(edit) as Subject;
    expect(suppresses(ask(subject, "example.com/lib", "Called").outcome)).toBe(false);
    expect(ask(subject, "example.com/lib", "Unused").reasons[0]?.code).toBe(code);
  });

  test("a stretch of the function table that is overwritten never clears what runs", () => {
    const { start, end } = tableIn(readFileSync(stripped));
    const live = EXPECTED.filter(({ expected }) => expected === "reachable");
    const stretch = Math.floor((end - start) / 24);
    for (let at = start; at + stretch <= end; at += stretch) {
      for (const filling of [0x00, 0xff]) {
        try {
          const subject = edited((bytes) => bytes.fill(filling, at, at + stretch)) as Subject;
          expect(live.filter(({ importPath, name }) => suppresses(ask(subject, importPath, name).outcome))).toEqual([]);
        } catch (error) {
          if (!(error instanceof AssayError)) throw error;
        }
      }
    }
  });

  test("changed bytes in the tables, the types and the build information give an answer or a clear error", () => {
    const whole = readFileSync(stripped);
    const { file } = new ElfObject("stripped", stripped, whole);
    const inSection = (name: string, most = Infinity) => {
      const { offset, start, end } = file.section(name);
      return damagedBytes(
        whole,
        Array.from({ length: Math.min(most, end - start) }, (_, at) => offset + at),
      );
    };
    const inputs = fc.oneof(
      inSection(".gopclntab", 256),
      ...[".gopclntab", ".rodata", ".noptrdata", ".go.buildinfo"].map((name) => inSection(name)),
    );
    const asked = (bytes: Buffer) => {
      const subject = openGo({ ...REQUEST, target: "/x/program" }, memoryView("/x", new Map([["program", bytes]])));
      for (const { importPath, name } of subject ? EXPECTED : []) SinkResult.parse(ask(subject, importPath, name));
    };
    return fuzz(inputs, asked, 40);
  });
});

test("C code and libraries are analysed, and Go plug-ins are a blind spot", async () => {
  using folder = tempFolder({
    "go.mod": "module example.com/mixed\n\ngo 1.18\n",
    "helper.c":
      '#include <stdlib.h>\n#include "_cgo_export.h"\nvoid helper(void) { if (!getenv("UNSET")) callback(); }\n',
    "main.go": `package main

// void helper(void);
import "C"
import "plugin"

//export callback
func callback() { plugin.Open("none.so") }

func main() { C.helper() }
`,
  });
  const program = await build("mixed", [], CGO, folder);
  await outputOf([program]);
  const report = await reachAll(program, { sinks: ["main.callback", "helper", "libc.so.6:getenv"] });
  for (const { outcome } of report.results) expect(outcome).toMatch(/^(conditionally_)?reachable$/);
  expect(report.objects.map(({ name }) => name)).toContain("libc.so.6");
  expect(report.blindSpots.map(({ code }) => code)).toEqual(expect.arrayContaining(["cgo", "go-plugin"]));
  expect(summary(ask(open(program), "net/http", "Server.Serve"))).toBe("conditionally_reachable go-plugin");
});

test("gofmt is triaged against real advisories, into a bundle that verifies", async () => {
  using folder = tempFolder();
  const program = folder.join("gofmt");
  // The advisories are about Go 1.23.0, so the build information is made to name that release.
  await go(folder.path, ["build", STRIPPED, "-o", program, "cmd/gofmt"]);
  const bytes = readFileSync(program);
  const at = bytes.indexOf("go1.", bytes.indexOf("\xff Go buildinf:", 0, "latin1"));
  bytes.write("go1.23.0".padEnd(bytes[at - 1] as number, " "), at);
  folder.write("gofmt", bytes);
  const flags = ["--advisories", testData("scanners", "feed"), "--format", "json", "--output", folder.join("bundle")];
  const { status, stdout } = await assay(["reach", program, ...flags]);
  const statusOf = (id: string): string =>
    JSON.parse(stdout).findings.find(({ vulnerability }: { vulnerability: { aliases: string[] } }) =>
      vulnerability.aliases.includes(id),
    ).status;
  expect([status, statusOf("GO-2024-3105"), statusOf("GO-2024-3106")]).toEqual([1, "affected", "not_affected"]);
  expect(await assay(["verify", folder.join("bundle")])).toMatchObject({ status: 0 });
});
