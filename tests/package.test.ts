/** The generated parts of the npm package, and its library as Node loads it. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv2020 from "ajv/dist/2020";
import { GENERATED, generatedFiles } from "../scripts/dev/package.ts";
import { assay, execute, ROOT } from "./support/assay.ts";
import { forge, throwawayKey } from "./support/bundles.ts";
import { tempFolder } from "./support/temp.ts";

const read = (...path: string[]) => readFileSync(join(...path), "utf8");
const filesIn = (folder: string) => [...new Bun.Glob("**").scanSync(folder)];

/** Evaluates an expression under Node, with the package as `assay`. An error gives its code and fault. */
async function library(expression: string) {
  const script = `import * as assay from "assay";
    const result = await (async () => ${expression})().catch((error) => [error instanceof assay.AssayError, error.code, error.fault]);
    console.log(JSON.stringify(result));`;
  const { stdout, stderr } = await execute(["node", "--input-type=module", "--eval", script]);
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

function schemaErrors(document) {
  const schema = JSON.parse(read(ROOT, "schemas", `${document.schema.slice("assay.".length).replace("/", ".")}.json`));
  const validate = new Ajv2020({ strict: false, validateFormats: false }).compile(schema);
  return validate(document) ? null : validate.errors;
}

test("the committed files are what `make package` writes", async () => {
  const committed = GENERATED.flatMap((folder) => filesIn(join(ROOT, folder)).map((name) => join(folder, name)));
  expect(new Map(committed.map((path) => [path, read(ROOT, path)]))).toEqual(await generatedFiles());
});

test("the public surface", async () => {
  expect(await library("Object.keys(assay)")).toEqual([
    "AssayError",
    "canonicalJson",
    "digestBytes",
    "digestJson",
    "parsePublicKey",
    "parseTrace",
    "suppresses",
    "verifyBundle",
    "verifySignature",
  ]);
});

test("digests and signatures", async () => {
  const key = throwawayKey();
  const check = (message: string) => `assay.verifySignature(Buffer.from("${key.sign("m").toHex()}", "hex"),
    Buffer.from("${message}"), assay.parsePublicKey(Buffer.from(${JSON.stringify(key.publicPem)}), "key.pub"))`;
  expect(
    await library(`[assay.digestBytes("abc"), assay.digestJson({ b: 1, a: "é" }), ${check("m")}, ${check("n")}]`),
  ).toEqual([
    "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    `sha256:${Bun.CryptoHasher.hash("sha256", '{"a":"é","b":1}', "hex")}`,
    true,
    false,
  ]);
});

test("a command's trace parses and fits its schema, and a proof without assumptions is refused", async () => {
  using folder = tempFolder({ "package.json": "{}", "index.js": "function unused() {}" });
  const report = JSON.parse((await assay(["reach", folder.path, "--sink", "unused", "--format", "json"])).stdout);
  const { trace } = report.results[0];
  expect([schemaErrors(report), schemaErrors(trace)]).toEqual([null, null]);
  expect(schemaErrors({ ...trace, judgment: "safe" })).not.toBeNull();
  expect(await library(`assay.parseTrace(${JSON.stringify(trace)})`)).toEqual(trace);
  const bare = JSON.stringify({ ...trace, assumptions: undefined });
  expect(await library(`assay.parseTrace(${bare})`)).toEqual([true, "invalid-document", "input"]);
});

test("a bundle verifies only while it is whole, and sealed by each key that is given", async () => {
  const key = throwawayKey();
  using folder = tempFolder({ "key.pub": key.publicPem });
  const bundle = folder.join("-a bündle");
  await assay(["determinism", "--inputs", "examples/determinism", "--runs", "2", "--output", bundle]);
  const documents = filesIn(bundle).flatMap((name) => (name.endsWith(".json") ? JSON.parse(read(bundle, name)) : []));
  const own = documents.filter(({ schema }) => schema);
  expect(own.length).toBeGreaterThan(3);
  expect(own.map(schemaErrors)).toEqual(own.map(() => null));

  const verify = (path = bundle, keys: string[] = []) =>
    library(`assay.verifyBundle(${JSON.stringify(path)}, ${JSON.stringify({ keys })})`);
  expect(await verify()).toMatchObject({ consistent: true, signed: null, manifest: { kind: "determinism" } });
  expect(await verify(bundle, [folder.join("key.pub")])).toEqual([true, "not-signed", "instrument"]);
  const signature = folder.write("signature", key.sign((await assay(["seal", bundle])).stdout));
  await assay(["seal", bundle, "--key", folder.join("key.pub"), "--signature", signature]);
  expect(await verify(bundle, [folder.join("key.pub")])).toMatchObject({ signed: true });

  expect(await verify(folder.join("missing"))).toEqual([true, "not-a-bundle", "input"]);
  forge(bundle, { "summary.json": (text) => text.replace('"deterministic"', '"flaky"') });
  expect(await verify()).toEqual([true, "seal-broken", "instrument"]);
});
