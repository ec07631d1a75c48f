/**
 * The commands that a shell script may run. Every branch is taken, so conditions are ignored. Variables and arguments
 * are followed as far as they are literal; a command whose name is anything else is reported as computed.
 */
import { type Assignment, parse, type Command as Simple, type SyntaxNode, type Word as Written } from "unbash";
import { PROGRAM_FACTS } from "../facts/programs.ts";
import { type Command, type Word, type Words, withoutFirst } from "./command.ts";
import { bounded, expand, MAX_ALTERNATIVES, type Scope, textsOf } from "./expansion.ts";
import { perhapsUnset } from "./loader-settings.ts";

const MAX_STEPS = 200_000;
const BYTES_PER_STEP = 16;
const VARIABLES_PER_STEP = 8;
const MAX_DEPTH = 24;
/** A loop is read this often. What still changes then is computed. */
const TURNS = 3;
const COMPUTED: Words = { words: [], isOpen: true };

/** What runs in any case, once it is reached. */
const SEQUENTIAL = new Set(["Script", "Statement", "CompoundList", "BraceGroup", "Redirected"]);
const LOOPS = new Set(["For", "While", "Select", "ArithmeticFor"]);
const DECLARATIONS = new Set(["export", "readonly", "local", "declare", "typeset"]);
/** These give the variables that they name a value that is not known. */
const READERS = new Set(["read", "getopts", "mapfile", "readarray", "unset"]);
const FLOW = new Set(["break", "continue", "return"]);
/** These change what a name runs. */
const REBINDERS = new Set(["alias", "enable", "hash"]);

export interface ShellWorld {
  start(command: Command): void;
  /** The text of each file that `.` may mean. */
  sources(name: string, command: Command): string[];

  /** For text that is computed, and for a script that cannot be read to its end. */
  computed(what: string): undefined;
  notFollowed(what: string): undefined;
}

type Plain = SyntaxNode & { errors?: unknown[] };

export class Shell {
  private variables: Map<string, readonly Word[]>;
  /** All that each variable has held. */
  private readonly ever = new Map<string, readonly Word[]>();
  /** Each list that the arguments may be. */
  private lists: Words[];
  private readonly functions = new Map<string, Plain[]>();
  private readonly calling = new Set<string>();
  private readonly exported = new Set<string>();
  private readonly traps = new Set<string>();
  /** Whether the place that is read is sure to be reached, so that an assignment replaces what was known. */
  private isSure = true;
  private steps = 0;
  private depth = 0;

  /** `invocation` has the script's name and its arguments. */
  constructor(
    private readonly world: ShellWorld,
    private readonly invocation: Command,
  ) {
    this.variables = new Map(invocation.variables);
    this.lists = [withoutFirst(invocation)];
  }

  run(text: string): void {
    this.read(text);
    // A trap may run at any time.
    this.variables = new Map(Array.from(this.variables, ([name, values]) => [name, this.ever.get(name) ?? values]));
    for (const trap of this.traps) this.perhaps(() => this.read(trap));
  }

  private read(text: string): undefined {
    if (this.depth >= MAX_DEPTH) return this.world.notFollowed("nests too deeply");
    this.steps += text.length / BYTES_PER_STEP;
    if (this.steps > MAX_STEPS) return this.world.notFollowed("is too long");
    this.depth++;
    try {
      // Its parts are parsed lazily, and all of them once they are serialised.
      this.visit(JSON.parse(JSON.stringify(parse(text))));
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.world.notFollowed("nests too deeply");
    }
    this.depth--;
  }

  private visit(node: Plain): undefined {
    if (++this.steps > MAX_STEPS) return this.world.notFollowed("is too long");
    if (node.errors?.length) this.world.notFollowed("does not parse");
    if (node.type === "Function") {
      const bodies = this.functions.getOrInsert(node.name.value, []);
      if (!bodies.includes(node.body)) bodies.push(node.body);
      // The shell calls this one itself.
      if (node.name.value === "command_not_found_handle") this.call(node.name.value, COMPUTED);
    } else if (node.type === "Command") this.simple(node);
    else if (LOOPS.has(node.type)) this.loop(node);
    else if (SEQUENTIAL.has(node.type) && !(node.type === "Statement" && node.background)) this.parts(node);
    else this.perhaps(() => this.parts(node));
    if (
      node.type === "ParameterExpansion" &&
      node.operation?.type === "Default" &&
      node.operation.operator.endsWith("=")
    ) {
      const { parameter, operation } = node;
      this.perhaps(() =>
        this.assign(
          parameter,
          this.scopes().flatMap((scope) => textsOf(operation.operand, scope)),
        ),
      );
    }
  }

  private parts(node: Plain): undefined {
    for (const part of Object.values(node).flat()) if (typeof part === "object" && part !== null) this.visit(part);
  }

  private perhaps(read: () => void): undefined {
    const { isSure } = this;
    this.isSure = false;
    read();
    this.isSure = isSure;
  }

  private loop(node: Plain): undefined {
    this.perhaps(() => {
      if (node.type === "For" || node.type === "Select") {
        const lists = node.wordlist ? this.scopes().flatMap((scope) => expand(node.wordlist ?? [], scope)) : this.lists;
        this.assign(
          node.name.value,
          lists.flatMap(({ words, isOpen }) => (isOpen ? [undefined] : words)),
        );
      }
      for (let turn = 0; ; turn++) {
        const [variables, lists] = [this.copyOfVariables(), this.lists];
        this.parts(node);
        const grown = [...this.variables].filter(([name, values]) => values.length !== variables.get(name)?.length);
        if ((grown.length === 0 && lists.length === this.lists.length) || turn > TURNS) return;
        if (turn < TURNS) continue;
        for (const [name] of grown) this.variables.set(name, [undefined]);
        if (lists.length !== this.lists.length) this.lists = [COMPUTED];
      }
    });
  }

  private copyOfVariables(): Map<string, readonly Word[]> {
    this.steps += this.variables.size / VARIABLES_PER_STEP;
    return new Map(this.variables);
  }

  private scopes(): Scope[] {
    return this.lists.map((list) => ({ variables: this.variables, zero: this.invocation.words[0], arguments: list }));
  }

  private assign(name: string, values: readonly Word[]): undefined {
    const all = bounded([...(this.isSure ? [] : (this.variables.get(name) ?? [""])), ...values]);
    this.ever.set(name, bounded([...(this.ever.get(name) ?? this.variables.get(name) ?? []), ...all]));
    this.variables.set(name, all.includes(undefined) ? [undefined] : all);
  }

  private assignment({ name, value, append, index }: Assignment): undefined {
    const isPlain = value.type === "Word" && !append && !index;
    this.assign(name, isPlain ? this.scopes().flatMap((scope) => textsOf(value, scope)) : [undefined]);
  }

  private setArguments(lists: readonly Words[]): undefined {
    const all = [
      ...new Map([...(this.isSure ? [] : this.lists), ...lists].map((list) => [JSON.stringify(list), list])).values(),
    ];
    this.lists = all.length > 4 * MAX_ALTERNATIVES ? [COMPUTED] : all;
  }

  private simple(node: Simple): undefined {
    this.perhaps(() => this.parts(node));
    const written = this.withoutComputedSettings([
      ...(node.name ? [node.name] : []),
      ...node.suffix.filter((each) => each.type === "Word"),
    ]);
    const commands = this.scopes().flatMap((scope) => expand(written, scope));
    const assignments = [...node.prefix, ...node.suffix].filter((each) => each.type === "Assignment");
    const assignAll = (): void => {
      for (const each of assignments) this.assignment(each);
    };
    // What is assigned before a command, or with `local`, lasts only for a while.
    if (!node.name || /^(?:export|readonly)$/.test(node.name.value)) assignAll();
    else this.perhaps(assignAll);
    if (!node.name) return;
    if (node.name.value === "export" && this.isSure)
      for (const each of [...assignments.map(({ name }) => name), ...written.map(({ value }) => value)])
        this.exported.add(each);
    if (node.name.value === "shift") this.shift(commands);
    else if (node.name.value === "set") this.set(commands);
    else {
      const runAll = (): void => {
        for (const command of commands) this.dispatch(command, false);
      };
      if (commands.length > 1) this.perhaps(runAll);
      else runAll();
    }
  }

  /** Takes `env NAME="$(computed)" COMMAND` as an assignment, so that the command is still known. */
  private withoutComputedSettings(written: readonly Written[]): Written[] {
    const first = written[0]?.value === "exec" ? 1 : 0;
    let isSetting = /^(?:\/[\w/]*\/)?env$/.test(written[first]?.text ?? "");
    return written.filter((word, at) => {
      if (at <= first) return true;
      const name = /^(\w+)=/.exec(word.text)?.[1];
      isSetting &&= name !== undefined;
      const fields = isSetting ? this.scopes().flatMap((scope) => expand([word], scope)) : [];
      if (!name || fields.some(({ isOpen }) => isOpen) || !fields.some(({ words }) => words.includes(undefined)))
        return true;
      this.assign(name, [undefined]);
      return false;
    });
  }

  private shift(commands: readonly Words[]): undefined {
    const counts = new Set(
      commands.map(({ words, isOpen }) => (isOpen ? Number.NaN : Number(words.length > 1 ? words[1] : 1))),
    );
    this.setArguments(
      [...counts].flatMap((count) => (count >= 0 ? this.lists.map((list) => withoutFirst(list, count)) : COMPUTED)),
    );
  }

  private set(commands: readonly Words[]): undefined {
    const lists = commands.flatMap((command) => {
      const { words, isOpen } = command;
      let at = 1;
      while (/^[-+](?!-?$)/.test(words[at] ?? "")) at += words[at]?.endsWith("o") ? 2 : 1;
      if (words[at] === "--" || words[at] === "-") return [withoutFirst(command, at + 1)];
      return at < words.length || isOpen ? [withoutFirst(command, at)] : this.lists;
    });
    this.setArguments(lists);
  }

  private dispatch(command: Words, skipsFunctions: boolean): undefined {
    const [name, first] = command.words;
    const rest = withoutFirst(command);
    if (name === undefined) {
      if (command.words.length > 0 || command.isOpen) this.start(command, false);
      return;
    }
    // A function of that name may not have been defined on this path.
    if (!skipsFunctions && this.functions.has(name)) this.call(name, rest);
    if (name === "exec") this.exec(rest);
    else if (name === "command" || name === "builtin") {
      if (!/^-p?[vV]$/.test(first ?? "")) this.dispatch(first?.startsWith("-") ? withoutFirst(rest) : rest, true);
    } else if (name === "." || name === "source") this.source(rest);
    else if (name === "eval")
      this.evaluate(rest.isOpen || rest.words.includes(undefined) ? undefined : rest.words.join(" "));
    else if (name === "trap") this.trap(first === "--" ? withoutFirst(rest) : rest);
    else if (/^(?:cd|pushd|popd)$/.test(name)) this.assign("PWD", [first?.startsWith("/") ? first : undefined]);
    else if (name === "set" || name === "shift") this.setArguments([COMPUTED]);
    else if (READERS.has(name) || DECLARATIONS.has(name) || (name === "printf" && first === "-v"))
      this.forget(name, rest);
    else if (REBINDERS.has(name) && first !== undefined && first !== "-r") this.world.computed(`uses ${name}`);
    else if (!PROGRAM_FACTS.builtins.has(name) && !FLOW.has(name) && !REBINDERS.has(name)) this.start(command, false);
  }

  private exec(command: Words): undefined {
    const { words } = command;
    let at = 0;
    for (; words[at]?.startsWith("-"); at += words[at]?.endsWith("a") ? 2 : 1)
      if (words[at]?.includes("c")) this.variables = perhapsUnset(this.variables);
    this.start(withoutFirst(command, at), true);
  }

  private start({ words, isOpen }: Words, isSuccessor: boolean): undefined {
    if (words.length === 0 && !isOpen) return;
    const { by, variables: inherited } = this.invocation;
    const variables = this.copyOfVariables();
    // What was not in the environment reaches a program only if it is exported.
    for (const [name, values] of variables)
      if (!this.exported.has(name) && !inherited.get(name)?.every(Boolean))
        variables.set(name, bounded([...values, ""]));
    this.world.start({ words, isOpen, by, variables, isSuccessor: isSuccessor && this.invocation.isSuccessor });
  }

  private call(name: string, given: Words): undefined {
    const key = JSON.stringify([name, given]);
    if (this.calling.has(key)) return;
    if (this.calling.size >= MAX_DEPTH) return this.world.notFollowed("nests too deeply");
    const { lists } = this;
    this.calling.add(key);
    for (const body of this.functions.get(name) ?? []) {
      this.lists = [given];
      this.perhaps(() => this.visit(body));
    }
    this.calling.delete(key);
    this.lists = lists;
  }

  private source({ words: [name, ...more], isOpen }: Words): undefined {
    if (name === undefined || more.length > 0 || isOpen) return this.evaluate(undefined);
    for (const text of this.world.sources(name, { ...this.invocation, variables: this.variables }))
      this.perhaps(() => this.read(text));
  }

  private evaluate(text: Word): undefined {
    if (text === undefined) this.world.computed("runs computed text");
    else this.read(text);
  }

  private trap({ words, isOpen }: Words): undefined {
    const [text] = words;
    if (text === undefined && (words.length > 0 || isOpen)) this.evaluate(undefined);
    else if (text && words.length > 1 && text !== "-") this.traps.add(text);
  }

  /** Assignments that the parser has seen as such are not among the words. */
  private forget(builtin: string, { words, isOpen }: Words): undefined {
    const isIndirect = DECLARATIONS.has(builtin) && words.some((word) => /^-\w*n/.test(word ?? ""));
    const isComputed = isIndirect || isOpen || words.includes(undefined);
    const keeps = /^(?:export|readonly)$/.test(builtin);
    const names = words.flatMap((word) => (keeps ? /^(\w+)=/ : /^(\w+)/).exec(word ?? "")?.[1] ?? []);
    // A computed name is taken to be none of those by which programs and libraries are found.
    const others = isComputed ? [...this.variables.keys()].filter((name) => !/^(?:PATH|PWD|LD_\w+)$/.test(name)) : [];
    for (const name of [...names, ...others])
      this.assign(name, builtin === "unset" && !isComputed ? [""] : [undefined]);
  }
}
