/** Seeded damage to all that `assay reach` parses of native code, and to what triage is told. */
import { expect, test } from "bun:test";
import fc from "fast-check";
import { formatDocument } from "../../lib/evidence/document.ts";
import { memoryView } from "../../lib/memory-view.ts";
import { ElfFile } from "../../lib/native/elf/file.ts";
import { demangle } from "../../lib/native/names/demangle.ts";
import { ReachReport } from "../../lib/reach/documents.ts";
import { reach } from "../../lib/reach/reach.ts";
import { openProgram } from "../../lib/reach/subjects/program.ts";
import { TriageReport } from "../../lib/reach/triage/documents.ts";
import { readKnowledge } from "../../lib/reach/triage/inputs.ts";
import { reportOf, vexOf } from "../../lib/reach/triage/judge.ts";
import { observe } from "../../lib/reach/triage/observe.ts";
import { suppresses } from "../../lib/trace/vocabulary.ts";
import { before, record, scored, VECTOR } from "../inventory/documents.ts";
import { damagedBytes, damagedJson, damagedText, fuzz } from "../support/damage.ts";
import { REQUEST, sample, symbol, withString } from "./samples.ts";

const viewOf = (files) =>
  memoryView("/x", new Map(Object.entries(files).map(([path, content]) => [path, Buffer.from(content)])));
const ask = (files, request) =>
  ReachReport.parse(reach({ ...REQUEST, target: "/x/program", ...request }, viewOf(files)));
const offsets = (start: number, length: number) => Array.from({ length }, (_, at) => start + at);

test.each([
  "indirect/gt-0004/program",
  "guarded/gt-0019/program",
  "guarded/gate-01/program",
  "obfuscated/gt-0006/program",
  "multiarch/arm64-03/program",
  "multiarch/riscv64-05/program",
  "multiarch/x86-04/program",
  "pe/pe-05/program.exe",
  "pe/pe-06/facade.dll",
  "macho/macho-01/librecord.dylib",
  "macho/macho-08/program",
])("changed bytes in %s give a report or a clear error", (path) =>
  fuzz(damagedBytes(sample(path)), (program) => ask({ program }, { sinks: ["store_field"], all: true }), 40),
);

test.each(["indirect/gt-0004", "multiarch/arm64-05", "multiarch/riscv64-05", "multiarch/x86-05"])(
  "in %s, damage to what the loader never reads clears nothing that runs",
  (folder) => {
    const original = sample(`${folder}/program`);
    const { sinks, entrypoints } = JSON.parse(sample(`${folder}/sample.manifest.json`).toString());
    const addresses = [...sinks, ...entrypoints].map(({ address }) => address);
    const loaded = Math.max(
      ...new ElfFile("program", original).loads.map(({ offset, start, end }) => offset + end - start),
    );
    const clears = (program) =>
      ask({ program }, { sinks: addresses }).results.filter(({ outcome }) => suppresses(outcome));
    expect(sinks.map(({ expected }) => expected)).toEqual(["reachable"]);
    return fuzz(
      damagedBytes(original, offsets(loaded, original.length - loaded)),
      (program) => expect(clears(program)).toEqual([]),
      30,
    );
  },
);

// The program calls echo_text, which lies in the library.
const PROGRAM = withString(sample("basic/gt-0013/program"), "$ORIGIN", "/none");
const LIBRARY = sample("basic/gt-0013/librecord.so");

function cacheOf(name: string, path: string): Buffer {
  const cache = Buffer.concat([Buffer.alloc(72), Buffer.from(`${name}\0${path}\0`)]);
  cache.write("glibc-ld.so.cache1.1");
  for (const [at, value] of [
    [20, 1],
    [48, 0x303],
    [52, 72],
    [56, 73 + name.length],
  ])
    cache.writeUInt32LE(value, at);
  return cache;
}

test("the loader's cache and settings, and a library", async () => {
  const files = { program: PROGRAM, "opt/librecord.so": LIBRARY };
  const outcome = (settings) => ask({ ...files, ...settings }, { root: "/x", sinks: ["echo_text"] }).results[0].outcome;
  const cache = cacheOf("librecord.so", "/opt/librecord.so");
  const included = (text) => ({ "etc/ld.so.conf": text, "etc/ld.so.conf.d/a.conf": "/opt\n" });
  const include = "# Folders\ninclude ld.so.conf.d/*.conf\n";
  expect([{ "etc/ld.so.cache": cache }, included(include)].map(outcome)).toEqual(["reachable", "reachable"]);
  const settings = fc.oneof(
    damagedBytes(cache).map((bytes) => ({ "etc/ld.so.cache": bytes })),
    damagedText(include).map(included),
    damagedText("/opt/librecord.so:$ORIGIN/$LIB/a.so\n").map((text) => ({ "etc/ld.so.preload": text })),
  );
  await fuzz(settings, (each) => expect(suppresses(outcome(each))).toBe(false), 60);
  await fuzz(damagedBytes(LIBRARY), (bytes) => outcome({ "etc/ld.so.cache": cache, "opt/librecord.so": bytes }), 40);
});

test("sinks, entries and gates", () => {
  const program = sample("basic/gt-0018/program");
  const spellings = [
    "program:main.c:15",
    "ns::Type<int>::method(char const*) const",
    "memcpy@GLIBC_2.14",
    `program:${symbol(program, "main").address}`,
  ];
  const texts = fc.oneof(...[...spellings, "auth,zero=parse_record"].map(damagedText));
  const requests = fc.tuple(fc.constantFrom("sinks", "sinks", "entries", "gates"), texts);
  return fuzz(requests, ([flag, text]) => ask({ program }, { sinks: ["main"], [flag]: [text] }), 100);
});

test("mangled names", () => {
  const names = [
    "_ZNSt6vectorIiSaIiEE9push_backERKi.cold",
    "_RNvMs_NtCs4fqI2P2rA04_5crate3modINtB4_1TpE3new",
    "?run@Type@ns@@QEAAHPEBD@Z",
  ];
  return fuzz(fc.oneof(...names.map(damagedText)), (name) => {
    demangle(name);
    expect(demangle("_Z1fi")).toBe("f(int)");
  });
});

test("scanners' reports, feeds and overlays", () => {
  const purl = "pkg:deb/debian/record@1.0?distro=debian-12";
  const advisory = record("CVE-1", "Debian:12", "record", before("2.0"), {
    aliases: ["A-1"],
    summary: "Text",
    ...scored(),
  });
  const image = { imageID: "sha256:00", repoDigests: ["a@sha256:00"] };
  const cvss = [{ version: "3.1", vector: VECTOR, metrics: { baseScore: 7.5 } }];
  const match = { vulnerability: { id: "CVE-1", description: "Text", cvss }, relatedVulnerabilities: [{ id: "A-1" }] };
  const found = {
    VulnerabilityID: "CVE-1",
    PkgName: "record",
    InstalledVersion: "1.0",
    PkgIdentifier: { PURL: purl },
    CVSS: { a: { V3Score: 7.5 } },
  };
  const listed = { package: { name: "record", version: "1.0", ecosystem: "Debian:12" }, vulnerabilities: [advisory] };
  const reports = [
    { matches: [{ ...match, artifact: { name: "record", version: "1.0", purl } }], source: { target: image } },
    { SchemaVersion: 2, Results: [{ Vulnerabilities: [found] }] },
    { results: [{ packages: [{ ...listed, groups: [{ ids: ["CVE-1"], max_severity: "7.5" }] }] }] },
  ];
  const overlay = { advisories: [{ id: "CVE-1", package: "Record", functions: ["echo_text"] }] };
  const root = {
    program: PROGRAM,
    "lib/librecord.so": LIBRARY,
    "var/lib/dpkg/status": "Package: record\nVersion: 1.0\n",
    "var/lib/dpkg/info/record.list": "/lib/librecord.so\n",
  };
  const subject = openProgram({ ...REQUEST, target: "/x/program", root: "/x" }, viewOf(root));
  const whole = {
    "feed.json": JSON.stringify(advisory),
    "report.json": JSON.stringify(reports[0]),
    "overlay.json": JSON.stringify(overlay),
  };
  const triaged = (change) => {
    const request = { advisories: ["/x/feed.json"], findings: ["/x/report.json"], overlays: ["/x/overlay.json"] };
    const report = reportOf(observe(subject, readKnowledge(request, viewOf({ ...whole, ...change }))));
    formatDocument(TriageReport, report);
    vexOf(report, { author: "Test", timestamp: "2020-01-01T00:00:00Z", isUnscoped: false });
    return report.summary;
  };
  for (const report of reports) expect(triaged({ "report.json": JSON.stringify(report) }).affected).toBe(1);
  const warned = (feed) =>
    observe(
      subject,
      readKnowledge(
        { advisories: ["/x/feed.json"], findings: [], overlays: [] },
        viewOf({ "feed.json": JSON.stringify(feed) }),
      ),
    ).warnings;
  expect([advisory, record("A", "npm", "a", before("2.0.0"))].map(warned)).toMatchObject([
    [],
    [{ code: "other-ecosystem" }],
  ]);
  const documents = [
    ["feed.json", advisory],
    ["overlay.json", overlay],
    ...reports.map((report) => ["report.json", report]),
  ];
  const changes = documents.map(([name, document]) => damagedJson(document).map((text) => ({ [name]: text })));
  return fuzz(fc.oneof(...changes), (change) => expect(triaged(change).not_affected).toBe(0));
});
