/**
 * Which programs and scripts a container may run: its commands, and what those start in turn. Shells and launchers are
 * followed by their arguments. What any other program starts is asked of the caller, who can read its code.
 */
import { posix } from "node:path";
import { type Launcher, PROGRAM_FACTS } from "../facts/programs.ts";
import { namesIn } from "../rooted-view.ts";
import type { Reason } from "../trace/vocabulary.ts";
import { type Command, type Variables, variablesOf, type Word, withoutFirst } from "./command.ts";
import type { Contents } from "./contents.ts";
import { type LoaderSettings, loaderSettings, perhapsUnset } from "./loader-settings.ts";
import { Shell } from "./shell.ts";

/** Docker's, and what `execvp` uses without one. */
const DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
const MAX_COMMANDS = 20_000;
const MAX_SCRIPT_BYTES = 2 ** 20;
/** Linux's own limit on scripts that name scripts as their interpreters. */
const MAX_INTERPRETERS = 4;
const HOOK_FOLDER = /(?<![\w.}/-])\/[\w./-]{1,200}\.d(?![\w.-])/g;
/** `#!` or ELF's mark, in hex. */
const RUNNABLE = /^(?:2321|7f454c46)/;

/** A program in machine code, as it is started. */
export interface Launch extends LoaderSettings {
  path: string;
  command: Command;
  /** It is a shell or a launcher, whose own calls of `execve` start only what has been followed here. */
  isFollowed: boolean;
}

export class Starts {
  /** By real path, each script that is run or read and each link on the way to a program, with who does it. */
  readonly used = new Map<string, string>();
  /** `computed-start` is what `--assume no-other-programs` lifts. */
  readonly blindSpots = new Map<string, Reason>();
  private readonly pending: Command[] = [];
  private readonly seen = new Set<string>();
  /** By script, the variables that it was first run with. */
  private readonly first = new Map<string, Variables>();

  constructor(
    private readonly contents: Contents,
    private readonly launch: (launch: Launch) => Iterable<Command>,
  ) {}

  follow(commands: readonly string[][], environment: readonly string[], workingFolder: string): void {
    const variables = variablesOf([
      `PATH=${DEFAULT_PATH}`,
      "LD_PRELOAD=",
      "LD_LIBRARY_PATH=",
      ...environment,
      `PWD=${workingFolder}`,
    ]);
    for (const words of commands) {
      const command = { words, isOpen: false, variables, by: "the image", isSuccessor: true };
      if (this.locate(words[0] ?? "", variables).length > 0) this.add(command);
      else this.blind("missing-program", `the entry ${words[0]} is not in the image`);
    }
    for (const command of this.pending) this.start(command);
  }

  private add(command: Command): undefined {
    const { words, isOpen, variables, isSuccessor, by } = command;
    if (this.seen.size === this.seen.add(JSON.stringify([words, isOpen, isSuccessor, by, [...variables]])).size) return;
    if (this.seen.size > MAX_COMMANDS) this.blind("analysis-limit", `more than ${MAX_COMMANDS} commands may run`);
    else this.pending.push(command);
  }

  private blind(code: string, message: string): undefined {
    this.blindSpots.set(message, { code, message });
  }

  private computed({ by, isSuccessor }: Command, what: string): undefined {
    this.blind(isSuccessor ? "unknown-program" : "computed-start", `${by} ${what}`);
  }

  private start(command: Command): undefined {
    const [name] = command.words;
    if (name === undefined) return this.computed(command, "starts a program whose name is computed");
    if (name === "") return;
    const paths = this.locate(name, command.variables);
    // It may be mounted or written later. A bare word is more often a function, or a tool that is only tried.
    const isPath = name.includes("/") && !name.startsWith("-");
    if (paths.length === 0 && (isPath || (command.isSuccessor && !name.startsWith("-"))))
      this.computed(
        { ...command, isSuccessor: command.isSuccessor && isPath },
        `starts ${name}, which is not in the image`,
      );
    for (const path of paths) this.execute(path, command, 0);
  }

  /** Where the search path or the working folder is not known, every file of that name. */
  private locate(name: string, variables: Variables): string[] {
    const { contents } = this;
    const from = (folder: Word, path: string): Word => (path.startsWith("/") ? path : folder && `${folder}/${path}`);
    const resolve = (path: string): Word[] => (variables.get("PWD") ?? [undefined]).map((folder) => from(folder, path));
    // One that comes first may not be executable, so all count.
    const places = name.includes("/")
      ? resolve(name)
      : (variables.get("PATH") ?? [undefined]).flatMap(
          (list) => list?.split(":").flatMap((folder) => resolve(`${folder || "."}/${name}`)) ?? [undefined],
        );
    const paths = places.flatMap((path) =>
      path === undefined ? contents.called(posix.basename(name)) : contents.fileAt(path) ? [path] : [],
    );
    return [...new Map(paths.map((path) => [contents.fileAt(path), path])).values()];
  }

  private use(path: string, by: string): string {
    const note = (each: string): string => this.used.getOrInsert(each, by);
    const real = this.contents.files.paths.follow(path, note)?.path ?? path;
    note(real);
    return real;
  }

  private execute(named: string, command: Command, depth: number): undefined {
    const path = this.use(named, command.by);
    const bytes = this.contents.read(path);
    if (!bytes) return this.blind("unreadable-program", `${path} could not be read`);
    const head = Buffer.from(bytes.subarray(0, 256)).toString();
    if (head.includes("\0") && !head.startsWith("#!")) return this.program(path, named, command);
    // A shell runs a script that names no interpreter itself.
    const [, interpreter = "/bin/sh", option] =
      /^#![ \t]*(\S+)[ \t]*(.*?)\s*$/m.exec(head.startsWith("#!") ? head : "") ?? [];
    const words = [interpreter, ...(option ? [option] : []), named, ...command.words.slice(1)];
    if (depth < MAX_INTERPRETERS && this.contents.fileAt(interpreter))
      this.execute(interpreter, { ...command, words }, depth + 1);
    else this.blind("missing-program", `${path} needs ${interpreter}, which is not in the image`);
  }

  private program(path: string, named: string, given: Command): undefined {
    const own = posix.basename(path);
    const isMultiCall = PROGRAM_FACTS.multiCall.has(own);
    const isByName = isMultiCall && posix.basename(named) !== own;
    const command = { ...given, ...(isMultiCall && !isByName && withoutFirst(given)) };
    const name = isMultiCall ? posix.basename(isByName ? named : (command.words[0] ?? "")) : own;
    const isLoader = [own, posix.basename(named)].some((each) => PROGRAM_FACTS.loaders.test(each));
    const launcher = PROGRAM_FACTS.launchers.get(isLoader ? "ld.so" : name);
    const isShell = PROGRAM_FACTS.shells.has(name);
    if (isShell) this.shell({ ...command, by: name });
    else if (launcher) this.launched({ ...command, by: name }, launcher);
    const isFollowed = isShell || launcher !== undefined || (isMultiCall && PROGRAM_FACTS.inertApplets.has(name));

    const { settings, unknowns } = loaderSettings(command.variables);
    for (const what of unknowns) this.blind("loader-environment", `${given.by} ${what}`);
    const started = settings.flatMap((each) => [...this.launch({ path, command, ...each, isFollowed })]);
    for (const each of started) this.add(each);
    if (!PROGRAM_FACTS.interpreters.test(name) && started.some(({ words }) => words.includes(undefined)))
      this.mentioned({ ...command, by: name });
  }

  /**
   * What starts a computed name most often starts one from its arguments, as `su`, `chroot` and `find` do. These are
   * followed, so that they count even where the blind spot is lifted.
   */
  private mentioned(command: Command): undefined {
    const words = command.words.slice(1).flatMap((word) => word?.split(/[\s;&|()'"]+/).filter(Boolean) ?? [undefined]);
    const { variables } = command;
    for (const [at, word] of words.entries()) {
      if (word === undefined) continue;
      this.hooks(word, command);
      if (this.locate(word, variables).some((path) => this.isRunnable(path)))
        this.add({ ...command, words: words.slice(at), isSuccessor: false });
    }
  }

  /** Follows the scripts in each folder of hooks that the text names, such as `/docker-entrypoint.d`. */
  private hooks(text: string, command: Command): undefined {
    for (const folder of new Set(text.match(HOOK_FOLDER))) {
      for (const path of namesIn(this.contents.files, folder).map((name) => `${folder}/${name}`)) {
        const isScript = /\.\w*sh$/.test(path) && this.contents.fileAt(path) !== undefined;
        if (isScript || this.isRunnable(path))
          this.add({ ...command, words: [path], isOpen: false, isSuccessor: false });
      }
    }
  }

  private isRunnable(path: string): boolean {
    const head = this.contents.fileAt(path) ? this.contents.read(path)?.subarray(0, 4).toHex() : undefined;
    return RUNNABLE.test(head ?? "");
  }

  private launched(command: Command, { flags, valued, operands, assigns, appends }: Launcher): undefined {
    const { words } = command;
    let variables = new Map(command.variables);
    let at = 1;
    for (let word = words[at]; word?.startsWith("-"); word = words[at]) {
      if (word !== "--" && !valued?.test(word) && !flags?.test(word)) {
        this.computed(command, `has the option ${word}, which is not followed`);
        return this.mentioned(command);
      }
      at += valued?.test(word) ? 2 : 1;
      if (word === "--") break;
      // Without an environment, the C library's own search path applies.
      if (assigns && /^-(?:i|-ignore.*)?$/.test(word)) variables = perhapsUnset(variables).set("PATH", [undefined]);
    }
    for (; assigns && words[at]?.includes("="); at++)
      for (const [name, value] of variablesOf([words[at] as string])) variables.set(name, value);
    const rest = withoutFirst(command, at + operands);
    if (rest.words.length > 0 || rest.isOpen)
      this.add({ ...command, ...rest, isOpen: rest.isOpen || appends, variables });
  }

  private shell(command: Command): undefined {
    const { words, variables } = command;
    let [at, options] = [1, ""];
    for (; /^[-+]./.test(words[at] ?? "") && words[at] !== "--"; at += /^[-+]\w*[oO]$/.test(words[at] ?? "") ? 2 : 1)
      options += ` ${words[at]}`;
    const rest = withoutFirst(command, words[at] === "--" || words[at] === "-" ? at + 1 : at);
    const [first] = rest.words;
    const other = { ...command, isSuccessor: false };
    if (/ -\w*[li]| --(?:login|rcfile|init-file)/.test(options) || variables.has("BASH_ENV"))
      this.computed(other, "reads start-up files");
    if (rest.words.length === 0 && !rest.isOpen) return this.computed(other, "reads commands from its input");
    if (first === undefined || / -\w*s/.test(options)) return this.computed(command, "runs commands that are computed");
    if (/ -\w*c/.test(options)) {
      const given =
        rest.words.length > 1 || rest.isOpen ? withoutFirst(rest) : { words: words.slice(0, 1), isOpen: false };

      return this.script(first, first, { ...command, ...given, by: `${command.by} -c` });
    }
    const paths = this.scriptsCalled(first, variables);
    if (paths.length === 0) this.computed(command, `runs ${first}, which is not in the image`);
    for (const path of paths)
      this.script(path, this.textOf(path, command), { ...command, ...rest, by: posix.basename(path) });
  }

  private scriptsCalled(name: string, variables: Variables): string[] {
    return [
      ...new Set([...this.locate(name, variables), ...this.locate(name.includes("/") ? name : `./${name}`, variables)]),
    ];
  }

  private textOf(path: string, { by }: Command): string {
    const bytes = this.contents.read(this.use(path, by));
    if (bytes && bytes.length <= MAX_SCRIPT_BYTES) return new TextDecoder().decode(bytes);
    this.blind("unreadable-program", `${path} could not be read, or has over ${MAX_SCRIPT_BYTES} bytes`);
    return "";
  }

  private script(key: string, text: string, command: Command): undefined {
    // A script that starts itself again would otherwise go on lengthening its variables.
    const first = this.first.getOrInsert(key, command.variables);
    const settle = (name: string, values: readonly Word[]): readonly Word[] =>
      !first.has(name) || Bun.deepEquals(first.get(name), values) ? values : [undefined];
    const variables = new Map(Array.from(command.variables, ([name, values]) => [name, settle(name, values)]));
    const invocation = { ...command, variables };
    let hasComputed = false;
    const computed = (what: string): undefined => {
      hasComputed = true;
      this.computed({ ...invocation, isSuccessor: false }, what);
    };
    const start = (started: Command): undefined => {
      hasComputed ||= started.words[0] === undefined;
      this.add(started);
    };
    const notFollowed = (what: string): undefined => this.blind("unread-script", `${command.by} ${what}`);
    const sources = (name: string, at: Command): string[] => {
      const paths = this.scriptsCalled(name, at.variables);
      if (paths.length === 0) computed(`reads ${name}, which is not in the image`);
      return paths.map((path) => this.textOf(path, at));
    };

    new Shell({ start, sources, computed, notFollowed }, invocation).run(text);
    if (hasComputed) this.hooks(text.replace(/^[ \t]*#.*/gm, ""), invocation);
  }
}
