/**
 * `bun tests/stored/record.ts FOLDER` runs this checkout's commands, and keeps one of everything that users store.
 * Record a new folder under tests/fixtures/stored whenever a format or a scoring version changes, and keep the old ones.
 */
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { holdCeremony } from "../authority/audit.ts";
import { history, POPULATION_HEAD, study, tsv } from "../detect/admission/study.ts";
import { assay, type CommandResult, ROOT } from "../support/assay.ts";
import { throwawayKey } from "../support/bundles.ts";
import { BROKEN_MODULE, driverProject, jsModule, jsProject } from "../support/pr-tests.ts";
import type { ScratchRepository } from "../support/repository.ts";
import { tempFolder } from "../support/temp.ts";

const stored = (...names: string[]): string => resolve(process.argv[2], ...names);
const keep = (from: string, name: string): void => cpSync(from, stored(name), { recursive: true });

function save(name: string, content: Uint8Array | string): void {
  mkdirSync(dirname(stored(name)), { recursive: true });
  writeFileSync(stored(name), content, { flag: "wx" });
}

function saveHistory(name: string, repository: ScratchRepository): void {
  save(name, `${repository.git("fast-export", "main")}\n`);
}

async function printed(command: Promise<CommandResult>): Promise<string> {
  const { status, stdout, stderr } = await command;
  if (status === 2 || status === 4) throw new Error(stdout + stderr);
  return stdout;
}

async function recordAudit(): Promise<void> {
  using ceremony = await holdCeremony();
  using audit = ceremony.at("candidate");
  await printed(audit.bench(audit.envelope, "judged"));
  keep(audit.secure.join("published"), "bundles/bench-baseline");
  keep(audit.secure.join("judged"), "bundles/bench-candidate");
  for (const route of ["baseline", "candidate"]) keep(audit.secure.join(route), `audit/${route}`);
  saveHistory("audit.export", audit.repository);
}

async function recordTraceAndAdmission(): Promise<void> {
  using past = history("shop");
  using folder = study(past);
  const change = ["--repo", past.repository.path, "--base", past.later, "--head", past.alarming];
  await printed(folder.assay("trace", ...change, "--record", stored("timings"), "--output", stored("bundles/trace")));
  const derive = ["budget", stored("timings"), "--workload", "one commit", "--limit", "small=600000"];
  save("budget.json", await printed(folder.assay("trace", ...derive, "--format", "json")));

  symlinkSync(past.repository.path, folder.join("shop"));
  const rows = [folder.pair.with(1, "shop"), folder.ordinary("sum", past.harmless).with(1, "shop")];
  folder.write("population.tsv", tsv(POPULATION_HEAD, ...rows));
  await folder.freeze();
  const output = ["--output", stored("bundles/admission")];
  await printed(folder.assay("admit", "admission.json", "--key", "reviewer.pub", ...output));
  keep(folder.join("ledger"), "ledger");
}

async function recordSeal(bundle: string): Promise<void> {
  const key = throwawayKey();
  using folder = tempFolder({ signature: key.sign(await printed(assay(["seal", stored(bundle)]))) });
  save("seal.pub", key.publicPem);
  await printed(assay(["seal", stored(bundle), "--key", stored("seal.pub"), "--signature", folder.join("signature")]));
}

async function recordTriageAndDeterminism(): Promise<void> {
  const advisory = (number: number, name: string): string => {
    const record = JSON.parse(readFileSync(join(ROOT, "examples/determinism/feed/EXAMPLE-1.json"), "utf8"));
    record.affected[0].package.name = name;
    return JSON.stringify({ ...record, id: `EXAMPLE-${number}`, aliases: [] });
  };
  const installed = (name: string) => ({
    [`app/node_modules/${name}/package.json`]: JSON.stringify({ name, version: "1.0.0" }),
    [`app/node_modules/${name}/index.js`]: "exports.render = function render() {};\n",
  });
  using folder = tempFolder({
    "app/package.json": '{ "name": "app", "version": "1.0.0", "main": "main.js" }',
    "app/main.js": 'require("used").render();\nfunction unused() {}\n',
    ...installed("used"),
    ...installed("idle"),
    "feed/EXAMPLE-1.json": advisory(1, "used"),
    "feed/EXAMPLE-2.json": advisory(2, "idle"),
  });
  const run = (...args: string[]) => printed(assay(args, { cwd: folder.path }));
  await run("reach", "app", "--advisories", "feed", "--output", stored("bundles/triage"));
  await run("reach", "app", "--all", "--graph", "app.graph.json");
  keep(folder.join("app.graph.json"), "app.graph.json");

  cpSync(join(ROOT, "examples/determinism"), folder.join("kit"), { recursive: true });
  const inputs = ["--sboms", "kit/sboms/shop.cdx.json", "--vex", "kit/vex/shop.openvex.json", "--feed", "kit/feed"];
  const output = ["--output", stored("bundles/determinism")];
  await run("determinism", ...inputs, "--graphs", "app.graph.json", "--scanner", "reference", "--runs", "2", ...output);
}

async function recordCampaign(): Promise<void> {
  const flags = ["--toolchain", process.execPath];
  const profile = { runner: "bun", policy: { rows: 1, informative: 1 } };
  using project = driverProject(jsProject('import { test } from "bun:test";'), profile, { flags });
  project.repository.commit({ "a.js": jsModule(1) });
  await printed(project.campaign("freeze", "--inject", "1"));
  await printed(project.campaign("shadow"));
  await printed(project.campaign("qualify"));
  keep(project.work.join("campaign"), "campaign");
  saveHistory("campaign.export", project.repository);
  const run = project.run(...project.pullRequest({ "a.js": BROKEN_MODULE }), ...project.pins());
  await printed(run);
  keep((await run).out, "bundles/pr-tests-run");
}

mkdirSync(stored("bundles"), { recursive: true });
await recordAudit();
await recordTraceAndAdmission();
await recordSeal("bundles/trace");
await recordTriageAndDeterminism();
await recordCampaign();
