/** The native samples' labels against execution, and their features against binutils. Assay's analysis has no part. */
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { truthOf } from "../../lib/bench/labels.ts";
import type { Manifest, RecordedInput, Sink } from "../../lib/bench/manifest.ts";
import { functionName } from "../../lib/bench/signature.ts";
import { buildSample } from "../../scripts/dev/corpus-build.ts";
import { CORPUS, NATIVE_SAMPLES, SAMPLES, type Sample, sample } from "../bench/samples.ts";
import { distAssay, execute } from "../support/assay.ts";
import { tempFolder } from "../support/temp.ts";
import { isWatchable, observeElsewhere } from "./corpus/elsewhere.ts";
import { builderOf, stopWine } from "./corpus/wine.ts";

interface Frame {
  object: string;
  address: number;
}

const host = builderOf(CORPUS);
const scratch = tempFolder();
const EFFECTIVE_USER = scratch.join("effective-user.so");

async function output(argv: string[], env: Record<string, string> = {}): Promise<string> {
  const { status, stdout, stderr } = await execute(argv, { env: { LC_ALL: "C", ...env } });
  if (status !== 0) throw new Error(`${argv.join(" ")} exited ${status}: ${stderr}`);
  return stdout;
}

beforeAll(() =>
  output(["gcc", "-shared", "-fPIC", "-o", EFFECTIVE_USER, `${import.meta.dir}/corpus/effective-user.c`]),
);
afterAll(() => scratch[Symbol.dispose]());
afterAll(stopWine, 60_000);

async function twinOf({ folder, manifest }: Sample): Promise<Sample> {
  const compilerFlags = [...(manifest.compilerFlags ?? []), ...(manifest.twinFlags ?? [])];
  const built = await buildSample(host, folder, { ...manifest, compilerFlags });
  for (const [name, bytes] of built.binaries) scratch.write(join(manifest.sampleId, name), bytes, 0o755);
  return { folder, program: scratch.join(manifest.sampleId, "program"), manifest: built.manifest };
}

async function observe({ program, manifest }: Sample, sinkId: string, input: RecordedInput) {
  const {
    object = manifest.binary,
    signature,
    ...sink
  } = manifest.sinks.find((each) => each.sinkId === sinkId) as Sink;
  const address = sink.address ?? manifest.functions?.find(({ name }) => name === functionName(signature))?.address;
  const main = manifest.entrypoints?.find(({ name }) => name === "main")?.address;
  const asUser = input.euid === undefined ? {} : { LD_PRELOAD: EFFECTIVE_USER, ASSAY_EUID: String(input.euid) };
  const request = {
    program: "program",
    pie: manifest.pie,
    args: input.args,
    env: { ...input.env, ...asUser },
    main: main ? { object: "program", address: main } : { name: "main" },
    sink: address ? { object, address } : { name: functionName(signature) },
  };
  const gdb = ["gdb", "-batch", "-nx", "-x", `${import.meta.dir}/corpus/observe.py`, program];
  const printed = await output(gdb, { ASSAY_OBSERVE: JSON.stringify(request) });
  const report = /^observed (.*)$/m.exec(printed)?.[1];
  if (!report) throw new Error(`gdb observed nothing: ${printed}`);
  return JSON.parse(report) as { stack: Frame[] | null; signal: string | null };
}

/** The stack from the entry point on, named by the manifest's own addresses. The innermost frame is where the sink stopped it. */
function named(stack: Frame[], { functions = [], binary, entrypoints }: Manifest, sink: Sink): string[] {
  const holder = (frame: Frame): string | undefined =>
    functions.find(({ object = binary, address, size = 0 }) => {
      const offset = frame.address - Number(address);
      return object === frame.object && offset >= 0 && offset < size;
    })?.name;
  const names = [...stack.slice(0, -1).map((frame) => holder(frame) ?? frame.object), functionName(sink.signature)];
  return names.slice(names.indexOf(entrypoints?.[0]?.name ?? ""));
}

async function run(frozen: Sample, sink: Sink, input: RecordedInput) {
  const wantsPath = truthOf(sink) === "live";
  if (!isWatchable(frozen)) {
    using folder = tempFolder();
    return await observeElsewhere(frozen, input, wantsPath, folder);
  }
  const { stack, signal } = await observe(input.twin ? await twinOf(frozen) : frozen, sink.sinkId, input);
  return { fires: stack !== null, signal, path: stack && wantsPath ? named(stack, frozen.manifest, sink) : undefined };
}

describe("execution agrees with the labels", () => {
  for (const frozen of NATIVE_SAMPLES) {
    test.concurrent(frozen.manifest.sampleId, async () => {
      for (const sink of frozen.manifest.sinks) {
        const inputs = sink.inputs ?? [];
        const truth = truthOf(sink);
        expect(inputs.some(({ fires }) => !fires)).toBe(true);
        expect(inputs.some(({ fires, twin }) => fires && (truth === "gated" || !twin))).toBe(truth !== "dead");

        const paths: string[][] = [];
        for (const input of inputs) {
          const { path, ...seen } = await run(frozen, sink, input);
          expect({ ...input, ...seen }).toEqual({ ...input, signal: input.signal ?? null });
          if (path) paths.push(path);
        }
        expect(paths).toEqual(sink.expectedPaths ?? []);
      }
    });
  }
});

const readelf = (id: string, flag: string, file = "program"): Promise<string> =>
  output(["readelf", "--wide", flag, join(sample(id).folder, file)]);
const disassembly = (id: string): Promise<string> =>
  output(["objdump", "--disassemble", "--demangle", "--no-show-raw-insn", sample(id).program]);

async function code(id: string, name: string): Promise<string> {
  const body = new RegExp(`^\\w+ <${name}(\\(.*\\))?>:\\n(.+\\n)+`, "m").exec(await disassembly(id));
  if (!body) throw new Error(`${id} has no function ${name}`);
  return body[0];
}

/** An instruction that names the function. Its own heading ends in a colon, and jumps within it have an offset. */
const mention = (name: string): RegExp => new RegExp(`<${name}(\\(.*\\))?>$`, "m");

describe("each binary shows its feature", () => {
  test("pie, stripped and cfi are as each manifest says", async () => {
    for (const { manifest } of NATIVE_SAMPLES.filter(({ manifest }) => manifest.format.startsWith("elf"))) {
      const { sampleId } = manifest;
      const symbols = await readelf(sampleId, "--syms");
      expect(manifest).toMatchObject({
        sampleId,
        pie: /Type:\s+DYN/.test(await readelf(sampleId, "--file-header")),
        stripped: !symbols.includes(".symtab"),
        cfi: /\.cfi$/m.test(symbols),
      });
    }
    expect(new Set(NATIVE_SAMPLES.map(({ manifest }) => manifest.pie))).toEqual(new Set([true, false]));
  });

  test.each([
    ["gt-0002", "apply_action", "save_text"],
    ["gt-0004", "emit_text", "RecordWriter::write"],
    ["gt-0008", "run_command", "save_text"],
    ["gt-0010", "publish_event", "save_text"],
  ])("%s: %s reaches %s only through a pointer", async (id, caller, callee) => {
    expect(await code(id, caller)).toMatch(/call +\*/);
    expect(await disassembly(id)).not.toMatch(new RegExp(`(call|jmp) .*<${callee}(\\(.*\\))?>$`, "m"));
  });

  test.each([
    ["gt-0001", "main", /call .*<store_field>/],
    ["gt-0003", "match_name", /call .*<fnmatch@plt>/],
    ["gt-0012", "parse_record", /movl +\$0x2,-0x4\(%rbp\).*cmpl +\$0x20,.*jle .*call +\w+ <store_field>/s],
    ["gt-0013", "save_text", /call .*<store_field@plt>/],
    ["gt-0014", "parse_record", /<getenv@plt>.*test .*<store_field>/s],
    ["gt-0015", "parse_record", /<geteuid@plt>.*test .*<store_field>/s],
    ["gt-0016", "parse_record", /<crypt@plt>.*<strcmp@plt>.*<store_field>/s],
    ["gt-0017", "apply_action", /sub .*rol .*cmp .*jae .*call +\*.*ud1/s],
    ["gt-0019", "parse_record", /<__cxa_begin_catch@plt>.*<store_field\(.*<__cxa_end_catch@plt>/s],
    ["gt-0020", "replay_records", /call .*<store_field>/],
  ])("%s: %s holds %p", async (id, name, pattern) => {
    expect(await code(id, name)).toMatch(pattern);
  });

  test.each([
    ["gt-0011", "store_field"],
    ["gt-0013", "save_text"],
    ["gt-0020", "replay_records"],
  ])("%s: no instruction names %s", async (id, name) => {
    expect(await code(id, name)).toContain("ret");
    expect(await disassembly(id)).not.toMatch(mention(name));
  });

  test("format and arch are as each manifest says", async () => {
    const FORMATS = {
      "elf64 x86_64": ["elf64-x86-64"],
      "elf64 aarch64": ["elf64-littleaarch64"],
      "elf64 riscv64": ["elf64-littleriscv"],
      "elf32 i386": ["elf32-i386"],
      "pe32+ x86_64": ["COFF-x86-64"],
      "macho64 x86_64": ["Mach-O 64-bit x86-64"],
      "macho64 aarch64": ["Mach-O arm64"],
      "macho-universal x86_64+aarch64": ["Mach-O 64-bit x86-64", "Mach-O arm64"],
    };
    for (const { program, manifest } of NATIVE_SAMPLES) {
      const formats = (await output(["llvm-readobj", program])).match(/(?<=^Format: ).*/gm);
      expect([manifest.sampleId, formats]).toEqual([manifest.sampleId, FORMATS[`${manifest.format} ${manifest.arch}`]]);
    }
  });

  test.each([
    ["arm64-01", "program", "-d", /\tb\t\w+ <store_field>/],
    ["arm64-05", "program", "-d", /adrp\tx3,.*add\tx3, x3,.*<qsort@plt>/s],
    ["arm64-06", "program", "-d", /<parse_record>:\n.*(paciasp|hint\t#25)/],
    ["arm64-07", "program", "-d", /<parse_record>:.*ldr\tw0, \[x0\].*and\t.*<store_field>/s],
    ["riscv64-01", "program", "-d", /<parse_record>:(\n.+)*auipc\tra.*\n.*jalr/],
    ["riscv64-05", "program", "-d", /<parse_record>:(\n.+)*\(gp\)/],
    ["riscv64-06", "program", "-d", /<open_journal>:\n.*(jal|auipc)\tt[01]/],
    ["x86-01", "program", "-d", /<store_field@plt>:\n.*jmpl\t\*\d+\(%ebx\)/],
    ["x86-06", "program", "-d", /<parse_record>:(\n.+)*\t-\d+\(%ebx,%e.x,4\)(.*\n){1,2}.*jmpl\t\*/],
    ["pe-04", "program.exe", "-p", /DLL Name: record.dll\n.*\n +7\n/],
    ["pe-05", "program.exe", "-p", /AddressOfCallBacks/],
    ["pe-06", "facade.dll", "-p", /save_text \(forwarded to record.store_field\)/],
    ["macho-01", "program", "--lazy-bind", /librecord +_store_field/],
    ["macho-05", "program", "-h", /__mod_init_func/],
    ["macho-06", "program", "--rebase", /(__data .*pointer\n.*){4}/],
    ["near-09", "program", "-d", /<flush_record>\n(.*\n)+.*<_Unwind_Resume@plt>/],
    ["near-10", "program", "-d", /<apply_action>:(\n.+)*rolq(.*\n)+.*ud1/],
    ["packed-01", "program", "-p", /^(?!.*DYNAMIC).*LOAD/s],
  ])("%s: llvm-objdump on %s, with %s, shows %p", async (id, file, flag, pattern) => {
    const format = id.startsWith("macho") && flag.startsWith("--") ? ["--macho"] : [];
    const flags = [...format, flag, "--no-show-raw-insn"];
    expect(await output(["llvm-objdump", ...flags, join(sample(id).folder, file)])).toMatch(pattern);
  });

  test("gt-0003 has a GOT slot for the sink, and gt-0004 a vtable", async () => {
    expect(await readelf("gt-0003", "--relocs")).toMatch(/JUMP_SLOT .*fnmatch/);
    expect(await readelf("gt-0004", "--syms")).toContain("_ZTV12RecordWriter");
  });

  test("gt-0006 sends its blocks to one dispatcher, which jumps through a table", async () => {
    const body = await code("gt-0006", "scan_record");
    const targets = body.match(/(?<=jmp +)[0-9a-f]+(?= <)/g) ?? [];
    expect(targets.length).toBeGreaterThanOrEqual(6);
    expect(new Set(targets).size).toBe(1);
    expect(body).toMatch(/jmp +\*/);
  });

  test("gt-0008 has a blank table in the file, and loads at a new base each time", async () => {
    expect(await readelf("gt-0008", "--hex-dump=.data.rel.ro")).toMatch(/:\n( +0x\w+ (0{8} )+ *\.+\n)+\n$/);
    const where = (): Promise<string> => output([sample("gt-0008").program, "where", "at"]);
    expect(await where()).not.toBe(await where());
  });

  test.each(["gt-0009", "gt-0013"])("%s loads a library that defines the sink", async (id) => {
    expect(await readelf(id, "--dynamic")).toContain("Shared library: [librecord.so]");
    expect(await readelf(id, "--dyn-syms", "librecord.so")).toMatch(/FUNC +GLOBAL DEFAULT +\d+ store_field/);
  });

  test("gt-0018 declares the sink in debug information, with no code and no inlined copy", async () => {
    const entries = (await readelf("gt-0018", "--debug-dump=info")).split(/^(?= <\d+><)/m);
    const [declared = "", ...others] = entries.filter((entry) => entry.includes("store_field"));
    expect(others).toEqual([]);
    expect(declared).toContain("subprogram");
    expect(declared).not.toMatch(/low_pc|ranges|DW_AT_inline|DW_AT_declaration/);
    expect(entries.join("")).not.toMatch(new RegExp(`origin.*<0x${/<\d+><(\w+)>/.exec(declared)?.[1]}>`));
    expect(await readelf("gt-0018", "--syms")).not.toMatch(/store_field|strcpy/);
  });
});

test("two builds of a sample, in different folders, give the same bytes", async () => {
  for (const { folder, manifest } of NATIVE_SAMPLES) {
    const [first, second] = await Promise.all([1, 2].map(() => buildSample(host, folder, manifest)));
    expect(Object.keys(first?.manifest.digests ?? {})).toContain(manifest.binary);
    expect(second?.manifest).toEqual(first?.manifest);
  }
});

test("the compiled executable carries the corpus, whatever the working directory holds", async () => {
  const { folder } = sample("gt-0001");
  using decoy = tempFolder({ "corpus/corpus.json": '{"version": "decoy"}' });
  for (const name of readdirSync(folder)) copyFileSync(join(folder, name), decoy.join("corpus", name));
  const { status, stdout } = await distAssay(["bench", "--format", "json"], { cwd: decoy.path });
  const card = JSON.parse(stdout);
  expect(status).toBe(0);
  expect(card.corpusVersion).toBe(JSON.parse(readFileSync(join(CORPUS, "corpus.json"), "utf8")).version);
  expect(card.samples).toHaveLength(SAMPLES.length);
});
