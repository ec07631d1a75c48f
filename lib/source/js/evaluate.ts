/** Works out, within one file, which library function an expression is and which strings it may be. */
import { dirname } from "node:path";
import type { Node } from "oxc-parser";
import {
  ANY,
  concatenate,
  either,
  joinPath,
  parentOf,
  resolvePath,
  TEMPORARY,
  UNKNOWN,
  type Value,
  WORKING,
} from "../patterns.ts";
import type { Binding, Bindings } from "./bindings.ts";
import { keyOf, unwrap } from "./parse.ts";

/** One spelling for each: `node:fs/promises.readFile` and `fs.default.promises.readFile` are both `fs.readFile`. */
export function canonicalName(name: string): string {
  return name
    .replace(/^node:(?!test\b)/, "")
    .replace(/^(globalThis|global)\./, "")
    .replace(/^bun(?=\.|$)/, "Bun")
    .replace(/^(vitest|@jest\/globals|bun:test|node:test|url)\.(?=(vi|jest|mock|URL)\b)/, "")
    .replace(/[./](default|promises|posix|native)(?=\.|$)/g, "");
}

const MAX_DEPTH = 12;
/** How many bindings may be looked into for one file. Minified code has ways through them without number. */
const MAX_STEPS = 300_000;

const mayBeNumber = (value: Value): boolean => value.some((text) => /^[\d.]*\d$/.test(text));

/** The path of a relative URL, which ends in `/` if it names a folder. */
const pathOfUrl = (url: string): string =>
  url
    .replace(/[?#].*$/s, "")
    .replace(/(%[0-9a-f]{2})+/gi, (codes) => Buffer.from(codes.replaceAll("%", ""), "hex").toString())
    .replace(/(?<=^|\/)\.\.?$/, "$&/");

/** Throws a `RangeError` for a file that is too intricate. */
export class Evaluator {
  /** The string literals that went into a value. */
  readonly understood: [number, number][] = [];
  private readonly active = new Set<Binding>();
  private steps = 0;

  constructor(
    private readonly file: string,
    private readonly bindings: Bindings,
  ) {}

  /** Dotted names, from a module or a global, such as `fs.readFileSync`. A computed member is `?`. */
  names(wrapped: Node): string[] {
    const node = unwrap(wrapped);
    const member = (names: string[], keys: string[]): string[] =>
      names.map((name) => canonicalName([name, ...keys].join(".")));
    switch (node.type) {
      case "Identifier": {
        const bindings = this.bindings.of(node);
        // A parameter that shadows `require` is most often given the real one.
        const global = bindings.length === 0 || node.name === "require" ? [node.name] : [];
        const bound = bindings.flatMap((binding) =>
          binding.kind === "import"
            ? [canonicalName(binding.name)]
            : binding.kind === "value"
              ? this.once(binding, [], () => member(this.names(binding.value), binding.keys))
              : [],
        );
        return [...new Set([...global, ...bound])];
      }
      case "MetaProperty":
        return ["import.meta"];
      case "MemberExpression":
        return member(this.names(node.object), [keyOf(node.property, node.computed) ?? "?"]);
      case "ImportExpression":
        return this.strings(node.source).map(canonicalName);
      case "CallExpression":
        return this.names(node.callee).flatMap((callee) => {
          const [first] = node.arguments;
          if (callee === "module.createRequire") return "require";
          if (first && callee === "util.promisify") return this.names(first);
          return first && /^(require|jest\.requireActual|vi\.importActual)$/.test(callee)
            ? this.strings(first).map(canonicalName)
            : [];
        });
      default:
        return [];
    }
  }

  /** A file URL is taken for its path. */
  strings(wrapped: Node | undefined): Value {
    const node = wrapped && unwrap(wrapped);
    switch (node?.type) {
      case "Literal":
        this.understood.push([node.start, node.end]);
        return typeof node.value === "string"
          ? [node.value.replace(/^file:\/\//, "")]
          : typeof node.value === "number"
            ? [`${node.value}`]
            : UNKNOWN;
      case "TemplateLiteral":
        this.understood.push(...node.quasis.map(({ start, end }): [number, number] => [start - 1, end]));
        return concatenate(
          node.quasis.flatMap(({ value }, at) => [
            [value.cooked ?? ANY],
            ...node.expressions.slice(at, at + 1).map((each) => this.strings(each)),
          ]),
        ).map((text) => text.replace(/^file:\/\//, ""));
      case "BinaryExpression": {
        if (node.operator !== "+") return UNKNOWN;
        const sides = [this.strings(node.left), this.strings(node.right)];
        return sides.every(mayBeNumber) ? UNKNOWN : concatenate(sides);
      }
      case "ConditionalExpression":
        return either([this.strings(node.consequent), this.strings(node.alternate)]);
      case "LogicalExpression":
        return either([this.strings(node.left), this.strings(node.right)]);
      case "Identifier":
        return this.variable(node);
      case "MemberExpression":
        if (
          /^(href|pathname)$/.test(keyOf(node.property, node.computed) ?? "") &&
          unwrap(node.object).type !== "MemberExpression"
        )
          return this.strings(node.object);
        if (keyOf(node.property, node.computed) === "0" && this.names(node.object).includes("process.argv"))
          return ["node"];
        return this.constant(this.names(node));
      case "CallExpression":
      case "NewExpression": {
        const callees = this.names(node.callee);
        return callees.length > 0 ? either(callees.map((callee) => this.call(callee, node.arguments))) : UNKNOWN;
      }
      default:
        return UNKNOWN;
    }
  }

  /** The items of an array that is written out where it is used, or undefined. */
  items(node: Node | undefined): Value[] | undefined {
    const list = node && unwrap(node);
    return list?.type === "ArrayExpression"
      ? list.elements.map((element) => this.strings(element ?? undefined))
      : undefined;
  }

  private constant(names: readonly string[]): Value {
    const known = (name: string): Value => {
      if (/^(__filename|module\.filename|import\.meta\.(url|filename|path))$/.test(name)) return [this.file];
      if (/^(__dirname|import\.meta\.dir(name)?)$/.test(name)) return [dirname(this.file)];
      return name === "process.execPath" ? ["node"] : name === "path.sep" ? ["/"] : UNKNOWN;
    };
    return names.length > 0 ? either(names.map(known)) : UNKNOWN;
  }

  private variable(node: Node & { name: string }): Value {
    const bindings = this.bindings.of(node);
    if (bindings.length === 0) return this.constant([node.name]);
    return either(
      bindings.map((binding) =>
        this.once(binding, UNKNOWN, () => {
          if (binding.kind === "value")
            return binding.keys.length === 0
              ? this.strings(binding.value)
              : this.constant(this.names(binding.value).map((name) => [name, ...binding.keys].join(".")));
          const given = binding.kind === "parameter" ? this.bindings.argumentsFor(binding) : undefined;
          return binding.kind === "import"
            ? this.constant([canonicalName(binding.name)])
            : given?.length
              ? either(given.map((each) => this.strings(each)))
              : UNKNOWN;
        }),
      ),
    );
  }

  private call(callee: string, args: readonly Node[]): Value {
    const all = (): Value[] => args.map((each) => this.strings(each));
    const first = (): Value => this.strings(args[0]);
    switch (callee.replace(/Sync$/, "")) {
      case "path.join":
        return joinPath(all());
      case "path.resolve":
        return resolvePath(all());
      case "fs.realpath":
      case "url.pathToFileURL":
        return resolvePath([first()]);
      case "path.dirname":
        return parentOf(first());
      case "path.normalize":
      case "url.fileURLToPath":
      case "Bun.fileURLToPath":
      case "String":
        return first();
      case "require.resolve":
      case "import.meta.resolve":
        return first().map((specifier) => (specifier.startsWith(".") ? `${dirname(this.file)}/${specifier}` : ANY));
      case "URL": {
        if (args.length < 2) return first();
        const folder = this.strings(args[1]).map((base) => (base.includes(ANY) ? ANY : base.replace(/[^/]*$/, ".")));
        return resolvePath([folder, first().map(pathOfUrl)]);
      }
      case "process.cwd":
        return [WORKING];
      case "os.tmpdir":
        return [TEMPORARY];
      case "fs.mkdtemp":
        return first().map((prefix) => (prefix.startsWith(ANY) ? ANY : TEMPORARY));
      default:
        return UNKNOWN;
    }
  }

  /** A binding that depends on itself, as in a loop, may be anything. */
  private once<Result>(binding: Binding, looped: Result, evaluate: () => Result): Result {
    if (++this.steps > MAX_STEPS) throw new RangeError("too many ways through the file's bindings");
    if (this.active.has(binding) || this.active.size > MAX_DEPTH) return looped;
    this.active.add(binding);
    const result = evaluate();
    this.active.delete(binding);
    return result;
  }
}
