/** Where an application starts, by its manifests: its programs, what its scripts run, and what it exports. */
import { basename, join, relative, resolve } from "node:path";
import { AssayError } from "../../error.ts";
import { JS_PLATFORM } from "../../facts/javascript.ts";
import { fits } from "../flow/keys.ts";
import { isRecord } from "../tree.ts";
import { DECLARATIONS, isSource, RUN_BY_NODE } from "./file-kinds.ts";
import type { Installation } from "./installation.ts";
import { strings } from "./packages.ts";
import { quotedSpecifiers } from "./parse.ts";

export interface Start {
  path: string;
  kind: "program" | "script" | "export" | "declared";
}

const PRELOADS = new Set(["-r", "--require", "--import", "--loader", "--experimental-loader", "--preload"]);
const EVALUATES = new Set(["-e", "--eval", "-p", "--print"]);
/** The scripts that run the application itself, so that the tool they start it with is part of it. */
const SERVES = /^(?:start|serve)(?::|$)/;
/** A script that runs other scripts, which are entries anyway. */
const DELEGATES = /\b(?:npm|pnpm|yarn|turbo|lerna|nx|npm-run-all|run-[sp]|concurrently|bun run)\b/;
const BUILD_PRODUCT = /^(?:\.[/\\])?(?:dist|build|out|lib)[/\\][^*]*(?<!\.json|\.css)$/;

/** A command line's simple commands, as words. `--flag=value` and `NAME=value` are two words each. */
function simpleCommands(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const [token] of line.matchAll(/"[^"]*"|'[^']*'|[;|&]+|[^\s=;|&]+/g)) {
    if (/^[;|&]/.test(token)) commands.push([]);
    else commands.at(-1)?.push(token.replace(/^(["'])(.*)\1$/s, "$2"));
  }
  return commands;
}

/** The entries of one of the target's own packages. */
class Manifest {
  /** Entries that are neither there nor compiled from a file that is. */
  readonly unbuilt: string[] = [];
  /** Set when the start script runs nothing that was found. */
  lostStart: string | undefined;
  private readonly fields: Record<string, unknown>;

  constructor(
    private readonly installation: Installation,
    private readonly folder: string,
  ) {
    const path = join(folder, "package.json");
    this.fields = installation.packages.manifest(folder);
    if (installation.tree.locate(path).kind && !installation.tree.json(path))
      throw new AssayError("bad-manifest", {
        message: `${path} cannot be read as a JSON object, so the program's entries are not known`,
        hint: "Mend the file, or name the file that is run with --entry.",
      });
  }

  programs(): string[] {
    const { bin, directories } = this.fields;
    const shelves = isRecord(directories) ? strings(directories.bin) : [];
    const shelved = shelves.flatMap((each) => this.installation.tree.filesUnder(resolve(this.folder, each)));
    return [...strings(bin).flatMap((each) => this.entryAt(each)), ...shelved.filter((path) => this.isScript(path))];
  }

  scripts(): string[] {
    const { scripts } = this.fields;
    // npm runs `server.js` where there is no start script.
    const lines = Object.entries({ start: "node server.js", ...(isRecord(scripts) && scripts) });
    return lines.flatMap(([name, written]) => {
      const line = strings(written).join(" ");
      const files = this.runBy(line, SERVES.test(name));
      const isWritten = isRecord(scripts) && name in scripts;
      if (name === "start" && isWritten && files.length === 0 && !DELEGATES.test(line))
        this.lostStart = `what "${line}" starts`;
      return files;
    });
  }

  surface(): string[] {
    const { main, module, browser, exports } = this.fields;
    const written = strings([exports, main, module, typeof browser === "string" ? browser : undefined]);
    const { length: unbuilt } = this.unbuilt;
    const files = written.filter((each) => !DECLARATIONS.test(each)).flatMap((each) => this.entryAt(each));
    // The other forms of a library are built from the same source as the one that was found.
    if (files.length > 0) this.unbuilt.length = unbuilt;
    return files.length > 0 || exports ? files : this.filesAt("index");
  }

  private runBy(line: string, isServing: boolean): string[] {
    const { installation, folder } = this;
    return simpleCommands(line).flatMap((words) => {
      const runtime = words.findIndex((word) => JS_PLATFORM.runtimes.has(basename(word)));
      const tools = isServing && runtime < 0 ? words.flatMap((word) => this.tool(word)) : [];
      const named = words.flatMap((word, at) => {
        const flag = words[at - 1] ?? "";
        if (runtime >= 0 && EVALUATES.has(flag))
          return quotedSpecifiers(word).flatMap((each) => installation.resolve(each, folder, "require"));
        if (/\s/.test(word) && this.filesAt(word).length === 0) return this.runBy(word, isServing);
        const isPreloaded = PRELOADS.has(flag) && (runtime >= 0 || tools.length > 0 || words[0]?.startsWith("-"));
        const preloaded = isPreloaded ? installation.resolve(word, folder, "require") : [];
        if (preloaded.length > 0) return preloaded.filter((path) => this.isScript(path));
        if (word === "" || word.startsWith("-")) return [];
        if (runtime >= 0 && at > runtime) return isServing ? this.entryAt(word) : this.filesAt(word);
        const mayRun = word.includes("/") ? at === 0 || tools.length > 0 : tools.length > 0 && isSource(word);
        return mayRun ? this.filesAt(word).filter((path) => this.isScript(path)) : [];
      });
      return [...tools, ...named];
    });
  }

  private tool(word: string): string[] {
    const { tree, root } = this.installation;
    const places = /^[\w-]+$/.test(word) ? [this.folder, root] : [];
    const found = places.map((place) => tree.locate(join(place, "node_modules/.bin", word)));
    return found.flatMap(({ path, kind }) => (kind === "file" ? [this.behindShim(path)] : [])).slice(0, 1);
  }

  /** pnpm puts a shell script where npm puts a link. */
  private behindShim(path: string): string {
    const { tree } = this.installation;
    const named = this.isScript(path) ? undefined : /"\$basedir\/(\.\.\/[^"]+)"/.exec(tree.text(path) ?? "")?.[1];
    return named === undefined ? path : tree.locate(resolve(path, "..", named)).path;
  }

  private isScript(path: string): boolean {
    return isSource(path) || RUN_BY_NODE.test(this.installation.tree.text(path) ?? "");
  }

  private entryAt(written: string): string[] {
    const files = this.filesAt(written);
    const path = resolve(this.folder, written.replaceAll("\\", "/"));
    if (files.length === 0 && BUILD_PRODUCT.test(written) && !this.installation.tree.locate(path).kind)
      this.unbuilt.push(relative(this.installation.root, path));
    return files;
  }

  private filesAt(written: string): string[] {
    const { installation, folder } = this;
    const path = resolve(folder, written.replaceAll("\\", "/"));
    const [prefix = "", suffix] = path.split("*");
    if (suffix !== undefined || (written.endsWith("/") && written.length > 2)) {
      const home = installation.homeOf(folder);
      const pattern = { prefix, suffix: suffix === undefined ? "" : (path.split("*").at(-1) as string) };
      return installation.files().filter((file) => fits(pattern, file) && installation.homeOf(file) === home);
    }
    const found = installation.resolve(path, folder, "require");
    const files = found.length > 0 ? found : installation.packages.sourcesOf(path);
    return files.filter((file) => isSource(file) || !/\.\w+$/.test(file) || this.isScript(file));
  }
}

/** A workspace that another one depends on is a dependency, and its exports are no entry. */
export function findStarts(installation: Installation): { starts: Start[]; unbuilt: string[] } {
  const { packages, root } = installation;
  const isSurface = (folder: string): boolean => {
    const { name } = packages.manifest(folder);
    return (
      folder === root ||
      !packages.own.some((other) => other !== folder && packages.declares(other, strings(name).join()))
    );
  };
  const kinds = new Map<string, Start["kind"]>();
  const unbuilt = packages.own.flatMap((folder) => {
    const manifest = new Manifest(installation, folder);
    const [programs, surface] = [manifest.programs(), isSurface(folder) ? manifest.surface() : []];
    for (const path of programs) kinds.getOrInsert(path, "program");
    for (const path of manifest.scripts()) kinds.getOrInsert(path, "script");
    // A file that is both run and exported counts as exported.
    for (const path of surface) kinds.set(path, "export");
    const lost = programs.length + surface.length === 0 ? manifest.lostStart : undefined;
    return lost === undefined ? manifest.unbuilt : [...manifest.unbuilt, lost];
  });
  return { starts: Array.from(kinds, ([path, kind]) => ({ path, kind })), unbuilt };
}
