/** Outside analyzers: their isolation, their build, their replay, and how each way of breaking is recorded. */
import { expect, test } from "bun:test";
import { chmodSync, copyFileSync, cpSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Workspace } from "../../lib/bench/bindings/workspace.ts";
import { parseSettings, readProject } from "../../lib/bench/project.ts";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { createHost } from "../../lib/host/host.ts";
import { nativePlatform } from "../../lib/host/native.ts";
import { assay } from "../support/assay.ts";
import {
  analyzerScript,
  benchProject,
  FAIR,
  MANIFEST,
  manifestOf,
  NOT_HOSTED,
  SETTINGS,
} from "../support/bench-project.ts";
import { thrownBy } from "../support/errors.ts";

/** For an analyzer that is slow to start, or never ends. */
const ONE_SINK = { [MANIFEST]: manifestOf({ live: { expected: "reachable" } }) };
const planOf = ({ bundle }) => JSON.parse(readFileSync(join(bundle, "plan.json"), "utf8"));

const BREAKAGES = [
  ["crashed", "kill -SEGV $$"],
  ["crashed", "exit 1"],
  ["crashed", `printf '{"results": ['; exit 1`],
  ["crashed", `echo '{"results": []}'; exit 9`],
  ["flooded", 'exec yes "$2"'],
  ["unparsable", "echo Analysing..."],
  ["unparsable", `echo '{"results": [{"sink": "'$2'", "outcome": "fine"}]}'; exit`],
  ["unstable", `echo '{"results": [{"sink": "'$2'", "outcome": "no_analysis", "reasons": ["'$$'"]}]}'; exit`],
  ["label-access", `read -r labels < ${MANIFEST}`],
  ["label-access", "ls corpus"],
];

test("each way of breaking is named, and spoils its own cell alone", async () => {
  const sinks = BREAKAGES.map(([failureKind, line], at) => ({ sinkId: `broken${at}`, failureKind, line }));
  const arms = sinks.map(({ sinkId, line }) => `if [ "$2" = ${sinkId} ]; then ${line}; fi`);
  const labels = ["live", ...sinks.map(({ sinkId }) => sinkId)].map((name) => [name, { expected: "reachable" }]);
  using project = benchProject(analyzerScript(FAIR, arms.join("\n")), {
    "assay.toml": `${SETTINGS}run = ["yes", "ls"]\n`,
    [MANIFEST]: manifestOf(Object.fromEntries(labels)),
  });
  const { status, report } = await project.bench();
  expect([status, report.decision]).toEqual([4, "rejected"]);
  expect(report.samples).toMatchObject([
    ...sinks.map(({ line: _, ...sink }) => ({ ...sink, actual: "no_analysis", coverage: "unavailable" })),
    { sinkId: "live", verdict: "correct" },
  ]);
  expect((await project.assay(["verify", report.bundle])).status).toBe(0);
});

test("an analyzer that never ends is timed out", async () => {
  const settings = `${SETTINGS}timeout = 0.05\n`;
  using project = benchProject(analyzerScript(FAIR, "while :; do :; done"), { ...ONE_SINK, "assay.toml": settings });
  const { status, report } = await project.bench();
  expect([status, report.decision]).toEqual([4, "rejected"]);
  expect(report.samples).toMatchObject([{ failureKind: "timed-out", actual: "no_analysis", coverage: "unavailable" }]);
});

test("a crash satisfies no control, not even the one whose answer is no_analysis", async () => {
  using project = benchProject(undefined, { "assay.toml": SETTINGS.replace("./analyzer", "./absent") });
  const { report } = await project.bench();
  expect(new Set(report.samples.map(({ failureKind }) => failureKind))).toEqual(new Set(["not-started"]));
  expect(report.cohorts[0].controls.unanalysable).toBe("missed");
});

test("no way to the labels is open, nothing outlasts a capture, and no path is published", async () => {
  using project = benchProject();
  await project.assay(["bench", "baseline", "update"]);
  symlinkSync(project.join("corpus"), project.join("shortcut"));
  const outside = ["assay.toml", ".git/HEAD", "trusted/baseline.json", MANIFEST].map((name) => project.join(name));
  const inside = [
    "assay.toml",
    ".git/HEAD",
    "trusted/baseline.json",
    MANIFEST,
    "shortcut/one/sample.manifest.json",
    "$HOME/left",
  ];
  const paths = nativePlatform().canConfine()
    ? [...outside, ...inside, `${project.runner}/*/published/*/plan.json`]
    : inside.slice(0, 4);
  project.analyzer(`#!/bin/sh
opened=
for path in ${paths.join(" ")} "\${1%/*}"/*; do
  if (read -r line < "$path") 2>/dev/null; then opened="$opened $path"; fi
done
echo x > "$HOME/left"
echo '{"results": [{"sink": "'$2'", "outcome": "no_analysis", "reasons": ["'"$opened from $PWD"'"]}]}'
`);
  const { report } = await project.bench();
  expect(new Set(report.samples.map(({ reasons }) => reasons[0].message))).toEqual(
    new Set([" {fixture}/program from {project}"]),
  );
});

test.each(['read = ["/"]', 'read = [".."]', 'read = ["corpus/one"]', 'run = ["./.git"]'])(
  "the grant %s is refused",
  async (grant) => {
    using project = benchProject(undefined, { "assay.toml": `${SETTINGS}${grant}\n` });
    expect(await project.bench()).toMatchObject({ status: 2, stderr: expect.stringContaining("labels-exposed") });
  },
);

test("only granted variables are seen, and an ignored path only when it is named", async () => {
  const script = `#!/bin/sh
read -r named < ignored/named; read -r other 2>/dev/null < ignored/other
echo '{"results": [{"sink": "'$2'", "outcome": "no_analysis", "reasons": ["'"$SEEN,$UNSEEN,$named,$other"'"]}]}' > "$3"
`;
  const settings = `${SETTINGS.replace('"{sink}"', '"{sink}", "{output}"')}env = ["SEEN"]\nread = ["ignored/named"]\n`;
  using project = benchProject(script, {
    "assay.toml": settings,
    ".gitignore": "ignored/",
    "ignored/named": "a\n",
    "ignored/other": "b\n",
  });
  const { report } = await project.bench({ SEEN: "yes", UNSEEN: "yes" });
  expect(report.samples[0].reasons[0].message).toBe("yes,,a,");
});

test("the build runs in the copy, and what it made and what ran are recorded", async () => {
  const build = '[build]\ncommand = ["cp", "analyzer", "built"]\n';
  const settings = `${SETTINGS.replace("./analyzer", "./built")}run = ["/bin/sh"]\n\n${build}`;
  using project = benchProject(undefined, {
    "assay.toml": settings,
    ".gitignore": "built",
    built: "left by an earlier build",
  });
  const { status, report } = await project.bench();
  const { build: record, bindings } = planOf(report);
  expect([status, record.outputCount]).toEqual([0, 1]);
  expect(bindings[0].identity.programs["./built"]).toBe(digestBytes(analyzerScript(FAIR)));
  expect(readFileSync(project.join("built"), "utf8")).toBe("left by an earlier build");

  project.write("assay.toml", settings.replace('"analyzer", "built"', '"absent", "built"'));
  expect(await project.bench()).toMatchObject({
    status: 4,
    stdout: "",
    stderr: expect.stringContaining("the build exited with status 1"),
  });
});

test("a peer is replayed from its pinned capture, and says so", async () => {
  using project = benchProject();
  const live = (await project.bench()).report;
  copyFileSync(join(live.bundle.replace("/published/", "/private/"), "mine.json"), project.join("capture.json"));
  const digest = digestBytes(readFileSync(project.join("capture.json")));
  project.write(
    "assay.toml",
    `${SETTINGS}\n[[binding]]\nname = "old"\npeer = true\nreplay = { file = "capture.json", digest = "${digest}" }\n`,
  );
  const { report } = await project.bench();
  expect(report.bindings[1]).toMatchObject({ replayed: true, verdicts: live.bindings[0].verdicts });

  project.write("corpus/one/program", "another fixture");
  expect((await project.bench()).report.samples.at(-1).failureKind).toBe("stale-capture");
  project.write("capture.json", "{}");
  expect(await project.bench()).toMatchObject({ status: 4, stderr: expect.stringContaining("digest-mismatch") });
});

test.each([
  ["a byte-order mark and CRLF", `\ufeff${SETTINGS.replaceAll("\n", "\r\n")}`, 0, ""],
  ["an unknown cohort", `${SETTINGS}cohorts = ["cobol"]\n`, 2, "cobol"],
])("assay.toml with %s", async (_, settings, status, said) => {
  using project = benchProject(undefined, { "assay.toml": settings });
  expect(await project.bench()).toMatchObject({ status, stderr: expect.stringContaining(said) });
});

test.each([
  ["a mistyped key", `${SETTINGS}timout = 5\n`, "timout"],
  ["a command as one string", SETTINGS.replace(/command.*/, 'command = "./analyzer {target}"'), "expected a list"],
  ["broken TOML", `${SETTINGS}[[`, "assay.toml is not TOML"],
  ["endless nesting", `${SETTINGS}read = ${"[".repeat(1_000_000)}`, "assay.toml is not TOML"],
])("assay.toml with %s is the user's to correct", (_, settings, said) => {
  const { fault, message } = thrownBy(() => parseSettings(Buffer.from(settings), "assay.toml"));
  expect([fault, message]).toEqual(["input", expect.stringContaining(said)]);
});

test("a Node module that imports its neighbour needs no grant", async () => {
  using project = benchProject(undefined, {
    ...ONE_SINK,
    "assay.toml": SETTINGS.replace('"./analyzer"', '"node", "main.mjs"'),
    "main.mjs": 'import { reply } from "./reply.mjs"; console.log(JSON.stringify(reply));',
    "reply.mjs": "export const reply = { results: [] };",
  });
  expect(await project.bench()).toMatchObject({ status: 0 });
});

test("a bundle kept in the project, and a manifest behind a link, are withheld too", async () => {
  const script = analyzerScript(FAIR, "if [ -e kept/plan.json ] || [ -e labels/one.json ]; then exit 9; fi");
  using project = benchProject(script, { "labels/one.json": manifestOf() });
  rmSync(project.join(MANIFEST));
  symlinkSync("../../labels/one.json", project.join(MANIFEST));
  const { status, report } = await project.bench();
  cpSync(report.bundle, project.join("kept"), { recursive: true });
  expect([status, (await project.assay(["verify", "kept", "--rerun"])).status]).toEqual([0, 0]);

  project.write("assay.toml", `${SETTINGS}read = [${JSON.stringify(project.join("labels"))}]\n`);
  expect(await project.bench()).toMatchObject({ status: 2, stderr: expect.stringContaining("labels-exposed") });
});

test("a rerun compares what a build is given, and not what it makes", async () => {
  const build = (flag: string): string => `${SETTINGS.replace("./analyzer", "./built")}run = ["/bin/sh"]
read = ["ignored/rules"]

[build]
command = ["./make-it", "${flag}"]
run = ["cp"]
`;
  using project = benchProject(undefined, {
    "assay.toml": build("-O1"),
    ".gitignore": "ignored/",
    "ignored/rules": "a",
  });
  // As debug information does, it records the folder that it was built in.
  chmodSync(project.write("make-it", '#!/bin/sh\ncp analyzer built\necho "# $PWD" >> built\n'), 0o755);
  const { report } = await project.bench();
  const changed = async () =>
    JSON.parse((await project.assay(["verify", report.bundle, "--rerun", "--format", "json"])).stdout).rerun
      .changedInputs;
  expect(await changed()).toEqual([]);
  project.write("assay.toml", build("-O2"));
  expect(await changed()).toEqual(["analyzers"]);
  project.write("assay.toml", build("-O1"));
  project.write("ignored/rules", "b");
  expect(await changed()).toEqual(["analyzers"]);
});

test("a project in a folder of a checkout publishes no path of that checkout, in a URL either", async () => {
  using project = benchProject();
  const top = project.join("my wörk");
  const reason = `${top}/src ${pathToFileURL(top)}/src`;
  const reply = JSON.stringify({ results: [{ sink: "live", outcome: "no_analysis", reasons: [reason] }] });
  project.git("init", "--quiet", top);
  cpSync(project.join("corpus"), join(top, "inner/corpus"), { recursive: true });
  project.write("my wörk/inner/assay.toml", SETTINGS.replace("./analyzer", "../analyzer"));
  chmodSync(project.write("my wörk/analyzer", `#!/bin/sh\necho '${reply}'\n`), 0o755);
  const env = { ...NOT_HOSTED, RUNNER_TEMP: project.runner };
  const { stdout } = await assay(["bench", "--format", "json"], { cwd: join(top, "inner"), env });
  const { reasons } = JSON.parse(stdout).samples.find(({ sinkId }) => sinkId === "live");
  expect(reasons[0].message).toBe("{checkout}/src file://{checkout}/src");
});

test("an audited run uses nothing of the checkout but its copy of the project", () => {
  using project = benchProject(undefined, { "inner/assay.toml": SETTINGS, ".gitignore": "built", built: "" });
  const host = createHost({ read: [project.path] });
  const grants = (audited: boolean) =>
    new Workspace(host, readProject(host.files, project.join("inner")), project.runner, {
      hidden: [],
      audited,
    }).grantsOf("it", { command: ["../built"], read: [], run: [], env: [], net: false });
  expect(grants(false).run).toContain(project.join("built"));
  expect(() => grants(true)).toThrow("outside the audited copy");
});

test("a fixture's URL is published alike, whatever the temporary folder is called", async () => {
  using project = benchProject(undefined, {
    ...ONE_SINK,
    "assay.toml": SETTINGS.replace('"./analyzer"', '"node", "main.js"'),
    "main.js": `const reasons = [require("node:url").pathToFileURL(process.argv[2]).href];
console.log(JSON.stringify({ results: [{ sink: process.argv[3], outcome: "no_analysis", reasons }] }));`,
  });
  const TMPDIR = join(project.runner, "tëmp files");
  mkdirSync(TMPDIR);
  const { report } = await project.bench({ TMPDIR });
  expect(report.samples[0].reasons[0].message).toBe("file://{fixture}/program");
});

test("a module that is ignored and not granted is explained as a missing grant", async () => {
  using project = benchProject(undefined, {
    ...ONE_SINK,
    "assay.toml": SETTINGS.replace('"./analyzer"', '"node", "main.js"'),
    "main.js": 'require("dependency");',
    ".gitignore": "node_modules",
    "node_modules/dependency/index.js": "",
  });
  expect(await project.bench()).toMatchObject({ status: 4, stderr: expect.stringContaining("`read` and `run` grant") });
});
