/** The SDK's own programs, held to the methods that they run, and the fact pack, held to the framework. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Assembly } from "../../../lib/bytecode/dotnet/assembly.ts";
import { effectOf } from "../../../lib/bytecode/dotnet/effects.ts";
import type { Routine } from "../../../lib/bytecode/dotnet/members.ts";
import { readMetadata, rowOf, Table, tableOf } from "../../../lib/bytecode/dotnet/metadata.ts";
import { DOTNET } from "../../../lib/facts/dotnet.ts";
import { reach } from "../../support/bytecode.ts";
import { tempFolder } from "../../support/temp.ts";
import { CSC, compilerFlags, keyOf, methodsRun, REFERENCES, SDK, WEB_REFERENCES } from "./sdk.ts";

test("every method that the C# compiler runs has a witness", async () => {
  using folder = tempFolder();
  const source = join(import.meta.dir, "programs/Dispatch.cs");
  const [run, { functions, blindSpots }] = await Promise.all([
    methodsRun(CSC, ...compilerFlags(folder.join("out.dll")), "-debug:portable", "-optimize+", source),
    reach(CSC),
  ]);
  // The runtime's list cannot tell overloads of as many parameters apart.
  const ran = [...Map.groupBy(functions, keyOf)].filter(([key]) => run.has(key));
  expect(ran.length).toBeGreaterThan(10_000);
  expect(ran.flatMap(([key, all]) => (all.some(({ outcome }) => outcome === "reachable") ? [] : key))).toEqual([]);
  expect(blindSpots.filter(({ code }) => code === "damaged-assembly")).toEqual([]);
});

test("nothing that the certificate tool runs is cleared, and some of the rest is", async () => {
  const [tool = ""] = new Bun.Glob("DotnetTools/**/dotnet-dev-certs.dll").scanSync({ cwd: SDK, absolute: true });
  const [run, { functions }] = await Promise.all([methodsRun(tool, "https", "--help"), reach(tool)]);
  const groups = [...Map.groupBy(functions, keyOf)];
  const cleared = groups.flatMap(([key, all]) =>
    all.every(({ outcome }) => outcome === "present_unreached") ? key : [],
  );
  expect(groups.filter(([key]) => run.has(key)).length).toBeGreaterThan(30);
  expect(cleared.length).toBeGreaterThan(30);
  expect(cleared.filter((key) => run.has(key))).toEqual([]);
});

test("the fact pack lists every method of its interfaces", () => {
  const byName = new Map<string, Assembly>();
  const find = (name: string): Assembly => byName.get(name) ?? new Assembly({ name }, find);
  for (const name of REFERENCES) {
    const assembly = new Assembly({ name, metadata: readMetadata(name, readFileSync(name)) }, find);
    byName.set(assembly.identity, assembly);
    expect(assembly.identity).toMatch(DOTNET.framework);
  }
  for (const [name, listed] of DOTNET.interfaces) {
    const type = [...byName.values()].map((each) => each.classNamed(name)).find(Boolean);
    const declared = type?.ancestors.flatMap((each) => each.type.methods.map((method) => method.name));
    expect([name, new Set(listed)]).toEqual([name, new Set(declared)]);
  }
});

/** These are marked, but run no code of the program's that another fact does not account for. */
const HARMLESS = [
  // They are handed what a reflective call has found, or only describe it.
  /^System\.(Type|Reflection\.\w+|Reflection\.Emit\.\w+)\.(Get|get_|Find|Resolve(Signature|String)|\.ctor|ReflectionOnly)/,
  /^System\.Reflection\.Emit\.\w+\.(Resolve|InvokeMember|SetBaseTypeConstraint|MakeGenericMethod|DefinePInvokeMethod|\w+Core$)/,
  /^System\.Linq\.(Expressions\.Expression\.(\w*Bind|ListInit|New|Property)|EnumerableQuery`1|Queryable\.AsQueryable)/,
  // The constructor, or the one method that makes objects, has the fact.
  /^System\.(Lazy`\d|Runtime\.CompilerServices\.ConditionalWeakTable`2|Diagnostics\.Tracing\.EventSource)\b/,
  /^System\.(Xml\.Serialization\.XmlSerializer|Runtime\.Serialization\.XmlObjectSerializer|Resources\.ResourceManager)\./,
  /^System\.Xml\.(Xsl\.(XslCompiledTransform\.Load|XsltArgumentList\.Get)|Schema\.XmlSchema\.Write|XmlDataDocument)/,
  // They use the framework's own types, fields alone, or COM.
  /^System\.Security\.Cryptography\.(PasswordDeriveBytes|PKCS1MaskGenerationMethod|SignatureDescription|Xml)\./,
  /^System\.(Drawing|Transactions|Runtime\.InteropServices\.(Com\w+|Marshal\.BindToMoniker))\b/,
  /^Microsoft\.VisualBasic\.(FileSystem|Strings\.Len|Interaction\.(Create|Get)Object)/,
  /^System\.(\w*Delegate\.\.ctor|(Diagnostics|Reflection\.Metadata)\.\w+Attribute\.)/,
];

/** The methods to which an attribute or a constraint applies. */
function holdersOf(assembly: Assembly, token: number): readonly Routine[] {
  const { metadata } = assembly;
  const [table, row] = [tableOf(token), rowOf(token)];
  if (table === Table.GenericParam) return holdersOf(assembly, metadata.token(table, row, 2));
  if (table === Table.TypeDef) return assembly.classAt(row).methods;
  if (table === Table.Param && metadata.cell(table, row, 1) > 0)
    return [assembly.method(assembly.runHolding(Table.MethodDef, 5, row))];
  return table === Table.MethodDef ? [assembly.method(row)] : [];
}

test("the fact pack knows every method that the framework marks as reflective for its trimmer", () => {
  const [NEW, STRUCT] = [0x10, 0x08];
  const marked = [...REFERENCES, ...WEB_REFERENCES].flatMap((name) => {
    const find = (other: string): Assembly => new Assembly({ name: other }, find);
    const assembly = new Assembly({ name, metadata: readMetadata(name, readFileSync(name)) }, find);
    const { metadata } = assembly;
    const { CustomAttribute, GenericParam } = Table;
    const annotated = metadata.rows(CustomAttribute).flatMap((row) => {
      const { text } = assembly.callee(metadata.token(CustomAttribute, row, 1)).owner;
      return /DynamicallyAccessedMembers|RequiresUnreferencedCode/.test(text)
        ? metadata.token(CustomAttribute, row, 0)
        : [];
    });
    const constrained = metadata
      .rows(GenericParam)
      .flatMap((row) =>
        (metadata.cell(GenericParam, row, 1) & (NEW | STRUCT)) === NEW ? metadata.token(GenericParam, row, 2) : [],
      );
    return [...annotated, ...constrained].flatMap((token) => holdersOf(assembly, token));
  });
  expect(marked.length).toBeGreaterThan(500);
  const unknown = marked
    .filter(
      (method) => method.isVisible && method.type.isVisible && (effectOf(method)?.does ?? "nothing") === "nothing",
    )
    .map(({ type, name }) => `${type.name}.${name}`);
  expect(unknown.filter((name) => !HARMLESS.some((each) => each.test(name)))).toEqual([]);
});
