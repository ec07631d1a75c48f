/** Sinks, archives and damage, on the corpus's frozen jars. */
import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync, type Zippable, zipSync } from "fflate";
import { ClassFile } from "../../lib/bytecode/jvm/class-file.ts";
import { Tag } from "../../lib/bytecode/jvm/constant-pool.ts";
import { AssayError } from "../../lib/error.ts";
import { memoryView } from "../../lib/memory-view.ts";
import { analyseBytecode } from "../../lib/reach/bytecode.ts";
import { Budget } from "../../lib/zip.ts";
import { ROOT } from "../support/assay.ts";
import { DEAD, LIVE, OPEN } from "../support/bytecode.ts";
import { damagedBytes, damagedText, fuzz } from "../support/damage.ts";
import { thrownBy } from "../support/errors.ts";

type Files = Record<string, Uint8Array | undefined>;

/** In this sample the sink runs: `app.jar` calls `forms.jar`, which finds it in `records.jar` by reflection. */
const JARS = ["app.jar", "lib/forms.jar", "lib/records.jar"];
const SINK = "Store.storeField";
const frozen = (name: string): Buffer => readFileSync(join(ROOT, "corpus/jvm/jvm-semantic-09/app", name));
const contents = (name: string) => unzipSync(frozen(name), { filter: (entry) => !entry.name.endsWith("/") });
const repacked = (name: string, changes: Zippable): Files => ({ [name]: zipSync({ ...contents(name), ...changes }) });
const CLASSES = JARS.flatMap((jar) =>
  Object.keys(contents(jar)).flatMap((name) => (name.endsWith(".class") ? [[jar, name] as const] : [])),
);

function open(changes: Files = {}, target = "app.jar", entries: string[] = []) {
  const files: Files = { ...Object.fromEntries(JARS.map((name) => [name, frozen(name)])), ...changes };
  const present = Object.entries(files).flatMap(([name, bytes]) => (bytes ? [[name, bytes] as const] : []));
  const request = { target: `/app/${target}`, root: null, entries, libraryPath: [], mode: "semantic" } as const;
  return analyseBytecode(request, memoryView("/app", new Map(present)))?.analysis;
}

/** The outcome, or the code of a clear error. Any other error fails the test. */
function attempt(changes: Files): string | undefined {
  try {
    const analysis = open(changes);
    analysis?.functions();
    return analysis?.answer(SINK).outcome;
  } catch (error) {
    if (error instanceof AssayError) return error.code;
    throw error;
  }
}

const blindSpots = (changes: Files) => open(changes)?.graph.blindSpots() ?? [];

describe("targets", () => {
  test.each([
    SINK,
    "records/Store#storeField",
    `records.jar:records.${SINK}`,
    "records.Store",
    "records.*",
    "records:*",
  ])("the sink may be written %s", (sink) => expect(open()?.answer(sink).outcome).toBe(LIVE));

  test.each(["Store.storeFeild", `forms.jar:${SINK}`, `${SINK}(double)`])(
    "%s is not located, and so not cleared",
    (sink) => {
      expect(open()?.answer(sink).outcome).toBe("no_analysis");
    },
  );

  test("a folder means the jar in it that can be started", () => {
    expect(
      open({}, ".")
        ?.entries()
        .map((entry) => entry.function),
    ).toEqual(["app.Main.main"]);
  });

  test("an entry replaces the manifest's, and must be there", () => {
    expect(open({}, "app.jar", ["app.Main.<init>"])?.answer(SINK).outcome).toBe(DEAD);
    expect(thrownBy(() => open({}, "app.jar", ["app.Mian"])).code).toBe("unknown-entry");
  });

  test("what macOS adds to an archive or a folder is passed over", () => {
    const junk = Buffer.from("\0\x05\x16\x07");
    const changes = {
      ...repacked("app.jar", { "__MACOSX/lib/._forms.jar": junk }),
      "._Main.class": junk,
      "._app.jar": junk,
    };
    for (const target of ["app.jar", "."]) expect(open(changes, target)?.graph.blindSpots()).toEqual([]);
  });

  test("a jar may have any name", () => {
    expect(open({ "app.zip": frozen("app.jar") }, "app.zip")?.answer(SINK).outcome).toBe(LIVE);
  });

  test.each(["\n", "\r", "\r\n"])("a manifest's lines may end in %j", (end) => {
    const lines = ["main-class: app.Main", "Class-Path: lib/forms.jar lib/rec", " ords.jar", ""];
    expect(attempt(repacked("app.jar", { "META-INF/MANIFEST.MF": Buffer.from(lines.join(end)) }))).toBe(LIVE);
  });
});

describe("archives", () => {
  test.each([
    ["missing-class", undefined],
    ["damaged-archive", Buffer.from("not a jar")],
    ["damaged-archive", Buffer.alloc(0)],
    ["damaged-archive", frozen("lib/forms.jar").subarray(0, -30)],
  ])("a library that cannot be read is the blind spot %s", (code, bytes) => {
    expect(blindSpots({ "lib/forms.jar": bytes }).map((each) => each.code)).toContain(code);
    expect(attempt({ "lib/forms.jar": bytes })).toBe(OPEN);
  });

  test("a target that cannot be read is an error that names it", () => {
    const { code, message } = thrownBy(() => open({ "app.jar": frozen("app.jar").subarray(0, 300) }));
    expect([code, message]).toEqual(["damaged-archive", "app.jar cannot be read: it has no central directory"]);
  });

  test.each(JARS)("no cut through %s, and no changed byte, clears a live sink", async (name) => {
    const whole = frozen(name);
    const outcomes = new Set<string | undefined>();
    for (let size = 0; size < whole.length; size += 97) outcomes.add(attempt({ [name]: whole.subarray(0, size) }));
    await fuzz(damagedBytes(whole), (bytes) => outcomes.add(attempt({ [name]: bytes })), 60);
    expect(outcomes).not.toContain(DEAD);
    expect(outcomes).not.toContain(undefined);
    expect(outcomes.size).toBeGreaterThan(1);
  });

  /** A library of one class, whose directory gives this as its expanded size. */
  function claiming(size: number): Files {
    const bytes = Buffer.from(zipSync({ "forms/Forms.class": new Uint8Array(2 ** 22) }));
    bytes.writeUInt32LE(size, bytes.lastIndexOf("PK\x01\x02") + 24);
    return { "lib/forms.jar": bytes };
  }

  test.each([
    [2 ** 31, "it expands to more than 256 MiB"],
    [100, "its compressed data is damaged"],
  ])("a bomb that claims %d bytes is not expanded", (size, cause) => {
    expect(blindSpots(claiming(size)).map(({ message }) => message)).toContain(
      `forms/Forms.class in forms.jar cannot be read: ${cause}`,
    );
    expect(attempt(claiming(size))).toBe(OPEN);
  });

  test("a cut archive is not taken for one that is stored in it", () => {
    const outer = zipSync({ "inner.jar": [frozen("lib/forms.jar"), { level: 0 }] });
    for (const front of ["", "#!/bin/sh\n"])
      expect(attempt({ "app.jar": Buffer.concat([Buffer.from(front), outer.subarray(0, -40)]) })).toBe(
        "damaged-archive",
      );
  });

  test("many entries share one budget", () => {
    const budget = new Budget();
    for (let left = 8; left > 0; left--) budget.spend(2 ** 28);
    expect(() => budget.spend(1)).toThrow("the archives expand to more than 2 GiB");
  });

  test("archives nest only so deep", () => {
    let bytes: Uint8Array = frozen("lib/forms.jar");
    for (let depth = 0; depth < 6; depth++) bytes = zipSync({ "inner.jar": bytes });
    expect(blindSpots({ "lib/forms.jar": bytes }).map(({ message }) => message)).toContainEqual(
      expect.stringContaining("nested more than 4 deep"),
    );
  });
});

/** Puts a `SourceDebugExtension` in place of the `SourceFile` attribute. */
function withSourceMap(bytes: Uint8Array, map: string): Buffer {
  const { pool } = new ClassFile(bytes);
  const number = (value: number, size: number) =>
    Buffer.from(value.toString(16).padStart(2 * size, "0"), "hex").toString("latin1");
  let index = 1;
  while (pool.tag(index) !== Tag.text || pool.text(index) !== "SourceFile") index++;
  const text = pool.bytes.toString("latin1");
  const at = text.lastIndexOf(number(index, 2) + number(2, 4));
  const changed = text.slice(0, at + 2) + number(map.length, 4) + map + text.slice(at + 8);
  return Buffer.from(changed.replace("\0\x0aSourceFile", "\0\x14SourceDebugExtension"), "latin1");
}

describe("class files", () => {
  test.each(CLASSES)("no cut through a class of %s (%s) clears a live sink", (jar, name) => {
    const whole = contents(jar)[name] as Uint8Array;
    for (let size = 0; size < whole.length; size += 83) {
      const analysis = open(repacked(jar, { [name]: whole.subarray(0, size) }));
      expect(analysis?.answer(SINK).outcome).not.toBe(DEAD);
      expect(analysis?.graph.blindSpots().map(({ code }) => code)).toContain("damaged-class");
    }
  });

  // Under a right checksum a changed byte may make another valid program, in which the sink is dead.
  test.each(CLASSES)("changed bytes in a class of %s (%s) cause no crash", (jar, name) =>
    fuzz(damagedBytes(contents(jar)[name]), (bytes) => attempt(repacked(jar, { [name]: bytes })), 40),
  );

  test.each([
    ["META-INF/MANIFEST.MF", Buffer.from(contents("app.jar")["META-INF/MANIFEST.MF"]).toString()],
    ["META-INF/services/java.lang.Runnable", "# A comment\napp.Main\n"],
    ["META-INF/maven/a/b/pom.properties", "groupId=a\nartifactId=b\nversion=1.0\n"],
  ])("nor does damage to %s", (name, text) =>
    fuzz(damagedText(text), (damaged) => attempt(repacked("app.jar", { [name]: Buffer.from(damaged) })), 20),
  );

  test("a function that a loaded class holds a copy of is not cleared", () => {
    const copying = (lines: string) => {
      const map = `SMAP\nMain.kt\nKotlin\n*S Kotlin\n*F\n+ 1 Main.kt\napp/Main\n+ 2 Store.kt\nrecords/Store\n*L\n1#1,90:1\n${lines}:91\n*E\n`;
      const main = withSourceMap(contents("app.jar")["app/Main.class"] as Uint8Array, map);
      return open(repacked("app.jar", { "app/Main.class": main }), "app.jar", ["app.Main.<init>"])?.answer(SINK);
    };
    expect(copying("1#2,200")).toMatchObject({ outcome: OPEN, reasons: [{ code: "may-be-inlined" }] });
    expect(copying("500#2")?.outcome).toBe(DEAD);
  });

  test("a class under another's name is damage", () => {
    const changes = repacked("lib/forms.jar", {
      "forms/Forms.class": contents("lib/records.jar")["records/Store.class"] as Uint8Array,
    });
    expect(blindSpots(changes).map(({ code }) => code)).toContain("damaged-class");
  });
});
