/** `assay verify` and `assay seal` on a real run's bundle, whole and tampered with. */
import { afterAll, beforeAll, expect, test } from "bun:test";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { benchBundle, openRun } from "../../lib/bench/lifecycle/bundle.ts";
import { sealingBytes } from "../../lib/evidence/seal.ts";
import { createHost } from "../../lib/host/host.ts";
import { publishBundle } from "../../lib/host/publish.ts";
import { stagedName } from "../../lib/staged-name.ts";
import { analyzerScript, benchProject, FAIR } from "../support/bench-project.ts";
import { forge, throwawayKey } from "../support/bundles.ts";
import { thrownBy } from "../support/errors.ts";
import { tempFolder } from "../support/temp.ts";

const RECKLESS = analyzerScript({ ...FAIR, second: "present_unreached" });
const project = benchProject(RECKLESS);
const [mine, theirs] = [throwawayKey(), throwawayKey()];
const work = tempFolder({ "mine.pub": mine.publicPem, "mine.key": mine.privatePem, "theirs.pub": theirs.publicPem });
const { files } = createHost({ read: [work.path], write: [work.path] });
let original: string;
let copies = 0;

beforeAll(async () => {
  original = (await project.bench()).report.bundle;
});
afterAll(() => {
  project[Symbol.dispose]();
  work[Symbol.dispose]();
});

function copy(from = original): string {
  const folder = work.join(`copy ${copies++}`);
  cpSync(from, folder, { recursive: true });
  return folder;
}

async function seal(bundle: string, name: string, key = mine) {
  const signature = work.write("signature", key.sign(sealingBytes(readFileSync(join(bundle, "manifest.json")))));
  return project.assay(["seal", bundle, "--key", work.join(name), "--signature", signature]);
}

const verify = (bundle: string, ...flags: string[]) => project.assay(["verify", bundle, ...flags]);
const refusalOf = (bundle: string) => {
  const { code, fault } = thrownBy(() => openRun(files, bundle));
  expect(fault).toBe("instrument");
  return code;
};

test("an unsigned bundle proves consistency only, says so, and exits 0", async () => {
  const { status, stdout } = await verify(original);
  expect(status).toBe(0);
  expect(stdout.replace(original, "BUNDLE")).toMatchInlineSnapshot(`
    "BUNDLE: a bench bundle of Assay 0.1.0
    consistent  yes: its files are exact, and its report follows from its observations under assay.ratchet/v1
    signed      no: it is unsigned, so this shows consistency only, and not who made it
    reproduced  not checked: --rerun measures it again
    "
  `);
  expect((await verify(original, "--key", work.join("mine.pub"))).status).toBe(4);
  expect((await verify(work.join("nowhere"))).status).toBe(2);
});

test("a flipped bit anywhere is refused, in the seal too", async () => {
  const bundle = copy();
  await seal(bundle, "mine.pub");
  expect(openRun(files, bundle).report.decision).toBe("rejected");
  for (const name of readdirSync(bundle)) {
    const bytes = readFileSync(join(bundle, name));
    for (let at = 0; at < bytes.length; at += at > bytes.length - 220 ? 17 : Math.ceil(bytes.length / 25)) {
      writeFileSync(join(bundle, name), bytes.with(at, bytes[at] ^ (1 << (at % 8))));
      refusalOf(bundle);
    }
    writeFileSync(join(bundle, name), bytes);
  }
});

test("a missing file, an extra one and a link are refused", async () => {
  for (const name of readdirSync(original)) {
    const bundle = copy();
    rmSync(join(bundle, name));
    expect(refusalOf(bundle)).toBe("file-missing");
    if (name === "manifest.json") expect((await verify(bundle)).status).toBe(4);
    symlinkSync(join(original, name), join(bundle, name));
    expect(refusalOf(bundle)).toBe("file-missing");
  }
  for (const add of [(path) => writeFileSync(path, ""), mkdirSync]) {
    const bundle = copy();
    add(join(bundle, ".extra"));
    expect(refusalOf(bundle)).toBe("file-extra");
  }
});

test("seal prints DSSE's encoding of the manifest", async () => {
  const manifest = readFileSync(join(original, "manifest.json"));
  const { stdout } = await project.assay(["seal", original]);
  expect(stdout).toBe(`DSSEv1 28 application/vnd.in-toto+json ${manifest.length} ${manifest}`);
});

test("the file that a killed seal leaves is passed over, and a folder of such a name is not", () => {
  const bundle = copy();
  writeFileSync(join(bundle, stagedName()), "{");
  expect(openRun(files, bundle).report.decision).toBe("rejected");
  mkdirSync(join(bundle, stagedName()));
  expect(refusalOf(bundle)).toBe("file-extra");
});

test.each(["plan.json", "manifest.json", "SHA256SUMS"])("what an editor did to %s is named", (name) => {
  const [bundle, text] = [copy(), readFileSync(join(original, name), "utf8")];
  const said = (saved: string): string => {
    writeFileSync(join(bundle, name), saved);
    return thrownBy(() => openRun(files, bundle)).message;
  };
  expect(said(text.replaceAll("\n", "\r\n"))).toEndWith(": its line endings were converted");
  expect(said(`\ufeff${text}\n`)).toEndWith(": a byte-order mark was added, and a final newline was added");
  expect(said(` ${text.replaceAll("\n", "\r\n")}`)).toEndWith("after it was published");
});

const retract = (text: string) => text.replace(/("sinkId": "second".*?)present_unreached/s, "$1no_analysis");

test.each([
  ["the decision", { "report.json": (text) => text.replace('"rejected"', '"accepted"') }, "replay-mismatch"],
  ["a rate", { "report.json": (text) => text.replace('"precision": 1', '"precision": 0.5') }, "replay-mismatch"],
  ["both passes", { "pass-1.json": retract, "pass-2.json": retract }, "replay-mismatch"],
  [
    "a label",
    { "plan.json": (text) => text.replace('"expected": "opaque"', '"expected": "reachable"') },
    "replay-mismatch",
  ],
  ["the inputs", { "manifest.json": (text) => text.replace('"corpus"', '"other"') }, "replay-mismatch"],
  ["the scoring version", { "manifest.json": (text) => text.replace("ratchet/v1", "ratchet/v0") }, "unknown-bundle"],
  ["a capture's cell", { "pass-2.json": (text) => text.replace('"second"', '"live"') }, "incomplete-observations"],
  ["the sidecar", { "sidecar.json": null }, "replay-mismatch"],
])("with every digest rewritten, a change to %s is still refused", (_, edits, code) => {
  const bundle = copy();
  forge(bundle, edits);
  expect(refusalOf(bundle)).toBe(code);
});

test("an edit that stays consistent is refused by the key", async () => {
  const bundle = copy();
  expect((await seal(bundle, "mine.pub")).status).toBe(0);
  const key = ["--key", work.join("mine.pub"), "--format", "json"];
  expect(JSON.parse((await verify(bundle, ...key)).stdout)).toMatchObject({
    consistent: true,
    signed: true,
    reproduced: null,
  });

  forge(bundle, { "plan.json": (text) => text.replace(/"timestamp": "\d/, '"timestamp": "1') });
  expect(refusalOf(bundle)).toBe("seal-broken");
  rmSync(join(bundle, "manifest.dsse.json"));
  expect((await seal(bundle, "theirs.pub", theirs)).status).toBe(0);
  expect((await verify(bundle)).status).toBe(0);
  expect(await verify(bundle, ...key)).toMatchObject({ status: 4, stdout: expect.stringContaining('"signed": false') });
});

test("seal keeps other signatures, and takes neither a wrong one nor a private key", async () => {
  const bundle = copy();
  expect(await seal(bundle, "mine.pub", theirs)).toMatchObject({
    status: 4,
    stderr: expect.stringContaining("bad-signature"),
  });
  expect(await seal(bundle, "mine.key")).toMatchObject({ status: 2, stderr: expect.stringContaining("never loads") });
  expect(existsSync(join(bundle, "manifest.dsse.json"))).toBe(false);
  await seal(bundle, "mine.pub");
  await seal(bundle, "theirs.pub", theirs);
  expect((await verify(bundle, "--key", work.join("mine.pub"), "--key", work.join("theirs.pub"))).status).toBe(0);
});

test("--rerun tells equal inputs from changed ones, and both from changed answers", async () => {
  const rerun = async (bundle = original) => {
    const { status, stdout } = await verify(bundle, "--rerun", "--format", "json");
    return [status, JSON.parse(stdout).rerun];
  };
  expect(await rerun()).toEqual([0, { changedInputs: [], differences: [] }]);
  project.write("corpus/one/program", "another fixture");
  expect(await rerun()).toEqual([4, { changedInputs: ["corpus"], differences: [] }]);
  project.git("checkout", ".");
  project.analyzer(analyzerScript(FAIR));
  expect(await rerun()).toEqual([
    4,
    { changedInputs: ["analyzers"], differences: ["one/second@mine was present_unreached, and is no_analysis"] },
  ]);

  project.analyzer(`#!/bin/sh\necho '{"results": [{"sink": "live", "outcome": "'\${ANSWER:-no_analysis}'"}]}'`);
  project.write("assay.toml", `${readFileSync(project.join("assay.toml"))}env = ["ANSWER"]\n`);
  const { report } = await project.bench({ ANSWER: "reachable" });
  expect(await rerun(report.bundle)).toEqual([
    4,
    { changedInputs: [], differences: ["one/live@mine was reachable, and is no_analysis"] },
  ]);
});

test("nothing is published that names a forbidden folder, does not replay, or would replace a folder", async () => {
  const { manifest } = openRun(files, copy());
  const { schema: _, tool, ...described } = manifest;
  const names = readdirSync(original).filter((name) => name !== "manifest.json" && name !== "SHA256SUMS");
  const documents = new Map(names.map((name) => [name, readFileSync(join(original, name), "utf8")]));
  const destination = work.join("out/bundle");
  const publish = (changed, precautions = {}) =>
    publishBundle(
      files,
      destination,
      { ...described, documents: new Map([...documents, ...changed]) },
      benchBundle,
      precautions,
    ).catch(({ code }) => code);

  expect(await publish([["note.txt", "in /secret/place/a.c"]], { forbidden: ["/secret/place"] })).toBe("unsanitized");
  expect(await publish([["report.json", "{}"]])).toBe("replay-mismatch");
  expect(readdirSync(work.join("out"))).toEqual([]);
  expect(await publish([], { beforeInstall: async () => mkdirSync(destination) })).toBe("destination-exists");
  expect([readdirSync(work.join("out")), readdirSync(destination)]).toEqual([["bundle"], []]);
});
