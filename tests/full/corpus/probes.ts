/**
 * Runs a source sample with a probe planted in a copy of it, and reads what the language's own runtime reports.
 * In `semantic` mode the probe is the sink's first statement, and prints the call stack. In `imports` mode it runs when
 * the sink's file is loaded, and the path is the chain of importers. Assay's analysis has no part.
 */
import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import type { RecordedInput } from "../../../lib/bench/manifest.ts";
import type { Sample } from "../../bench/samples.ts";
import { execute } from "../../support/assay.ts";
import type { TempFolder } from "../../support/temp.ts";

/** The line that opens the one sink of every sample. */
const DECLARATION = /^(?:export )?(?:function|def|func)(?: \(.*?\))? store_?field\(.*\n/im;

interface Planted {
  /** The target folder, and the file that declares the sink. */
  app: string;
  file: string;
}

interface Probes {
  /** A statement for the start of the sink, and one for the end of its file. Each prints `observed` and a line. */
  called: string;
  loaded: string;
  /** Further files for the sink's folder. */
  support?(text: string): Record<string, string>;
  env(planted: Planted): Record<string, string>;
  /** Function names, outermost first. */
  stack(observed: string): string[];
  /** Absolute paths, from the entry to the sink's file. */
  importers(observed: string, planted: Planted, printed: string): string[] | Promise<string[]>;
}

/** From the root to `last`, given the first importer of each. */
function chain(importerOf: ReadonlyMap<string, string>, last: string): string[] {
  const importer = importerOf.get(last);
  return importer ? [...chain(importerOf, importer), last] : [last];
}

const javascript: Probes = {
  called: 'console.log("observed", JSON.stringify(new Error().stack));\n',
  loaded: 'console.log("observed loaded");\n',
  env: () => ({ NODE_OPTIONS: `--import ${JSON.stringify(join(import.meta.dir, "importers.mjs"))}` }),
  stack: (observed) =>
    [...JSON.parse(observed).matchAll(/at (?:async )?(?:[\w.]+[. ])?(\w+)(?: \[as \w+\])? \((?!node:)/g)]
      .map(([, name]) => name)
      .reverse(),
  importers(_, { file }, printed) {
    const edges = [...printed.matchAll(/^imported (file:\S+) by (file:\S+)$/gm)].reverse();
    return chain(new Map(edges.map(([, url, parent]) => [fileURLToPath(url), fileURLToPath(parent)])), file);
  },
};

const frames = (field: string): string =>
  `print("observed", "\\t".join(f.${field} for f in __import__("traceback").extract_stack() if "frozen" not in f.filename))\n`;

const python: Probes = {
  called: `    ${frames("name")}`,
  loaded: frames("filename"),
  env: ({ app }) => ({
    PYTHONPATH: [
      ...new Bun.Glob("*/lib/*/site-packages").scanSync({ cwd: app, onlyFiles: false, absolute: true }),
    ].join(":"),
  }),
  stack: (observed) => observed.split("\t").filter((name) => name !== "<module>"),
  importers: (observed) => observed.split("\t"),
};

const GO_PROBE = `
import "runtime"

func probe() {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)])
	print("observed")
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		print(" ", frame.Function)
	}
	println()
}
`;

const GO_ENV = { GOFLAGS: "-buildvcs=false", GOPROXY: "off", GOTOOLCHAIN: "local", GOWORK: "off" };

const go: Probes = {
  called: "probe()\n",
  loaded: "func init() { probe() }\n",
  support: (text) => ({ "probe.go": `${/^package \w+/m.exec(text)?.[0]}\n${GO_PROBE}` }),
  env: () => GO_ENV,
  stack: (observed) =>
    observed
      .split(" ")
      .filter((name) => !name.startsWith("runtime."))
      .map((name) => name.replace(/\[\.\.\.\]|\.\d+$/g, "").replace(/.*\./, ""))
      .reverse(),
  // The runtime starts each package from a flat list, so only the toolchain knows who imported it.
  async importers(_, { app, file }) {
    const format = '{{if not .Standard}}{{.ImportPath}}\t{{.Dir}}\t{{join .GoFiles " "}}\t{{join .Imports " "}}{{end}}';
    const listed = await output(["go", "list", "-deps", "-f", format, "."], app, GO_ENV);
    const packages = listed.split("\n").flatMap((line) => {
      const [path, folder, names, imports] = line.split("\t");
      return folder
        ? {
            path,
            imports,
            file: join(
              folder,
              names.split(" ").find((name) => name !== "probe.go"),
            ),
          }
        : [];
    });
    const importerOf = packages.map(
      ({ path, file }) => [file, packages.find(({ imports }) => imports.split(" ").includes(path))?.file] as const,
    );
    return chain(new Map(importerOf), file);
  },
};

const PROBES: Record<string, Probes> = { javascript, python, go };

export async function output(argv: string[], cwd: string, env: Record<string, string>): Promise<string> {
  const { status, stdout, stderr } = await execute(argv, { cwd, env });
  if (status !== 0) throw new Error(`${argv.join(" ")} exited ${status}: ${stderr}`);
  return `${stdout}\n${stderr}`;
}

/** Copies the whole sample into `scratch`, and prepares it. A run gives undefined when the probe stays silent. */
export async function instrument({ folder, manifest }: Sample, language: string, mode: string, scratch: TempFolder) {
  const probes = PROBES[language];
  const declaring: string[] = [];
  for (const stored of new Bun.Glob("*/**").scanSync({ cwd: folder })) {
    const name = stored.replace("_node_modules", "node_modules");
    const text = readFileSync(join(folder, stored), "utf8");
    if (!DECLARATION.test(text)) {
      scratch.write(name, text);
      continue;
    }
    const planted =
      mode === "imports" ? text + probes.loaded : text.replace(DECLARATION, (line) => line + probes.called);
    declaring.push(scratch.write(name, planted));
    for (const [other, content] of Object.entries(probes.support?.(text) ?? {}))
      scratch.write(join(dirname(name), other), content);
  }
  if (declaring.length !== 1) throw new Error(`${declaring.length} files declare the sink`);

  const app = scratch.join(manifest.sourceFolder);
  const planted = { app, file: declaring[0] };
  const env = probes.env(planted);
  for (const command of manifest.sourceCommands.slice(0, -1)) await output(command, app, env);
  return async (input: RecordedInput): Promise<string[] | undefined> => {
    const printed = await output([...manifest.sourceCommands.at(-1), ...input.args], app, { ...env, ...input.env });
    const observed = /^observed (.*)$/m.exec(printed)?.[1];
    if (observed === undefined) return undefined;
    if (mode === "semantic") return probes.stack(observed);
    return (await probes.importers(observed, planted, printed)).map((path) => relative(app, path));
  };
}
