/**
 * `make package`: writes what the npm package holds besides source, which is JavaScript for Node, its types, and the
 * JSON Schemas. They are committed, because an install from git cannot count on running a build script.
 */
import { dirname, join } from "node:path";
import { z } from "zod";
import { CORPUS_SCHEMA, CorpusIndex, Manifest } from "../../lib/bench/manifest.ts";
import { removeTree } from "../../lib/host/files.ts";
import { createHost } from "../../lib/host/host.ts";

const ROOT = join(import.meta.dir, "../..");
export const GENERATED = ["npm/built", "schemas"];
const NOTICE = "// Written by `make package`, from the TypeScript in npm/ and lib/.";

/** Bun's type declarations do not list this option yet. */
const DECLARATIONS = { dts: true };

async function nodeFiles(): Promise<[string, string][]> {
  const { outputs } = await Bun.build({
    entrypoints: ["npm/bin.ts", "npm/index.ts"].map((entry) => join(ROOT, entry)),
    root: ROOT,
    target: "node",
    packages: "external",
    // Node's `hash` takes the same arguments as Bun's.
    banner: `${NOTICE}\nimport nodeCrypto from "node:crypto";`,
    define: { "Bun.CryptoHasher": "nodeCrypto" },
    ...DECLARATIONS,
  });
  const texts = new Map<string, string>();
  for (const output of outputs) texts.set(join("npm/built", output.path), await output.text());
  // Of the declarations, only those that the library's own lead to.
  const wanted = new Set(["bin.js", "index.js", "index.d.ts"].map((name) => join("npm/built/npm", name)));
  for (const path of wanted) {
    for (const [, module] of texts.get(path)?.matchAll(/"(\.[^"]*)\.js"/g) ?? [])
      wanted.add(join(dirname(path), `${module}.d.ts`));
  }
  return [...texts].filter(([path]) => wanted.has(path));
}

/** Those in the `schema` field of a document's zod schema, or of its variants. */
function formatsOf(value: unknown): string[] {
  if (value instanceof z.ZodPipe) return formatsOf(value.in);
  if (value instanceof z.ZodUnion) return [...new Set(value.options.flatMap(formatsOf))];
  let field: unknown = value instanceof z.ZodObject ? value.shape.schema : undefined;
  if (field instanceof z.ZodOptional || field instanceof z.ZodDefault) field = field.unwrap();
  return field instanceof z.ZodLiteral ? [...field.values].map(String) : [];
}

/** One for each format whose zod schema a module exports. Built-in facts are no public format. */
async function schemaFiles(): Promise<[string, string][]> {
  // These two are also read in the forms that other corpora have, so no field names them.
  const byFormat = new Map<string, Set<z.ZodType>>([
    [CORPUS_SCHEMA, new Set([CorpusIndex])],
    ["assay.corpus-sample/v1", new Set([Manifest])],
  ]);
  for (const path of [...new Bun.Glob("{lib,container}/**/*.ts").scanSync(ROOT)].sort()) {
    if (!(await Bun.file(join(ROOT, path)).text()).includes('from "zod"')) continue;
    for (const value of Object.values<z.ZodType>(await import(join(ROOT, path)))) {
      for (const format of formatsOf(value).filter((each) => /^assay\.(?!facts\.)/.test(each))) {
        const variants = byFormat.getOrInsertComputed(format, () => new Set());
        for (const variant of value instanceof z.ZodUnion ? value.options : [value]) variants.add(variant as z.ZodType);
      }
    }
  }
  return [...byFormat].map(([title, [first, ...others]]) => {
    const schema = others.length > 0 ? z.union([first as z.ZodType, ...others]) : (first as z.ZodType);
    const json = { title, ...z.toJSONSchema(schema, { io: "input" }) };
    return [`schemas/${title.replace("assay.", "").replace("/", ".")}.json`, `${JSON.stringify(json)}\n`];
  });
}

export async function generatedFiles(): Promise<Map<string, string>> {
  return new Map([...(await nodeFiles()), ...(await schemaFiles())]);
}

if (import.meta.main) {
  const files = await generatedFiles();
  for (const folder of GENERATED) removeTree(join(ROOT, folder));
  const host = createHost({ write: [ROOT] });
  for (const [path, text] of files) host.files.write(join(ROOT, path), text, { executable: text.startsWith("#!") });
}
