/** Transcripts of `assay reach`. */
import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { ReachReport } from "../../lib/reach/documents.ts";
import { assay } from "../support/assay.ts";
import { tempFolder } from "../support/temp.ts";
import { sample, symbol, withString } from "./samples.ts";

const PLAIN = sample("basic/gt-0011/program");
const FILES = {
  plain: PLAIN,
  virtual: sample("indirect/gt-0004/program"),
  "app/program": sample("basic/gt-0013/program"),
  "app/librecord.so": sample("basic/gt-0013/librecord.so"),
  mips: Buffer.from(PLAIN).fill(8, 18, 19),
  "cut short": PLAIN.subarray(0, 3000),
  "main.o": Buffer.from(PLAIN).fill(1, 16, 17),
  "run.sh": "#!/bin/sh\n",
  empty: "",
  hostile: withString(PLAIN, "parse_record", "\u001b[2J\nparse"),
};

async function run(...args) {
  using folder = tempFolder(FILES);
  const { status, stdout, stderr } = await assay(["reach", "--assume", "system-boundary", ...args], {
    cwd: folder.path,
  });
  return { status, stdout, transcript: `${stdout}${stderr}exit ${status}`.replaceAll(folder.path, "") };
}

test.concurrent.each([
  ["a witness, with demangled names and indirect hops marked", ["virtual", "--sink", "store_field"]],
  ["a proof, with its assumptions", ["app/program", "--sink", "librecord.so:store_field"]],
  ["a name may have been inlined", ["plain", "--sink", "store_field"]],
  [
    "a mistyped sink",
    ["plain", "--sink", "parse_recrod", "--sink", "0x5", "--sink", "plian:main", "--sink", "main.c:12"],
  ],
  ["a library's exports are its entries", ["app/librecord.so", "--sink", "store_field"]],
  ["a mistyped entry", ["app/librecord.so", "--entry", "echo_txt", "--all"]],
  ["every function", ["plain", "--all"]],
  ["another architecture", ["mips", "--sink", "main"]],
  ["another architecture, listed", ["mips", "--all"]],
  ["a damaged file", ["cut short", "--all"]],
  ["an object file", ["main.o", "--all"]],
  ["a script", ["run.sh", "--all"]],
  ["an empty file", ["empty", "--all"]],
  ["no such file", ["nothing", "--all"]],
  ["a root that is a file", ["plain", "--all", "--root", "empty"]],
  ["no question", ["plain"]],
  ["an unknown assumption", ["plain", "--all", "--assume", "luck"]],
])("%s", async (name, args) => {
  const expected = await Bun.file(`${import.meta.dir}/transcripts/${name.replace(/\W+/g, "-")}.txt`).text();
  expect(`$ assay reach ${args.join(" ")}\n${(await run(...args)).transcript}\n`).toBe(expected);
});

test.concurrent.each([
  [0, ["plain", "--sink", symbol(PLAIN, "store_field").address]],
  [0, ["plain", "--sink", "store_field", "--assume", "no-inlined-copies"]],
  [0, ["plain", "--sink", "store_field", "--fail-on", "finding"]],
  [0, ["app/librecord.so", "--entry", "echo_text", "--sink", "store_field"]],
  [1, ["plain", "--entry", "store_field", "--sink", "store_field"]],
  [1, ["plain", "--sink", "nothing", "--sink", "main", "--fail-on", "finding"]],
  [2, ["plain", "--sink", "main", "--root", ""]],
  [3, ["plain", "--sink", "nothing", "--sink", symbol(PLAIN, "store_field").address]],
])("exits %d for %j, in either format", async (status, args) => {
  const results = await Promise.all([run(...args), run(...args, "--format", "json")]);
  expect(results.map((result) => result.status)).toEqual([status, status]);
});

test("JSON gives the results in the order asked, each with its judgment", async () => {
  const sinks = ["nothing", symbol(PLAIN, "store_field").address.toUpperCase(), "main", "store_field"];
  const { stdout } = await run("plain", ...sinks.flatMap((sink) => ["--sink", sink]), "--all", "--format", "json");
  const { results, functions } = ReachReport.parse(JSON.parse(stdout));
  expect(results.map(({ sink, outcome, coverage, trace }) => [sink, outcome, coverage, trace.judgment])).toEqual([
    [sinks[0], "no_analysis", "unavailable", "indeterminate"],
    [sinks[1], "present_unreached", "complete", "discharged"],
    [sinks[2], "reachable", "complete", "unguarded"],
    [sinks[3], "conditionally_reachable", "partial", "indeterminate"],
  ]);
  const { address, size } = symbol(PLAIN, "store_field");
  expect(functions).toContainEqual({
    name: "store_field",
    outcome: "present_unreached",
    object: expect.stringMatching(/^\/.*\/plain$/),
    start: address,
    end: `0x${(Number(address) + size).toString(16)}`,
  });
});

test("a target that is a link in the root never leads to this machine's file", async () => {
  using folder = tempFolder({ "host/program": FILES.virtual, "host/other": FILES.virtual });
  const inRoot = folder.join(`root${folder.path}/host/program`);
  folder.write(`root${folder.path}/host/program`, PLAIN);
  symlinkSync(folder.join("host/program"), folder.join("root/tool"));
  symlinkSync(folder.join("host"), folder.join("root/bin"));
  symlinkSync(inRoot, folder.join("root/spelt-out"));
  const ask = (target) => assay(["reach", target, "--root", "root", "--all", "--format", "json"], { cwd: folder.path });
  for (const target of ["root/tool", "root/bin/program", "host/../root/tool", "root/spelt-out"]) {
    expect(JSON.parse((await ask(target)).stdout).objects[0].path).toBe(inRoot);
  }
  expect(await ask("root/bin/other")).toMatchObject({ status: 2, stderr: expect.stringContaining("file-missing") });
});

test("a symbol's control characters stay text", async () => {
  expect((await run("hostile", "--all")).stdout).toContain("\\u001b[2J\\u000aparse");
});
