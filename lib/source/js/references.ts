/**
 * All that one script refers to: the modules that it loads, and the files and programs that it reads or starts.
 * It looks at one file at a time, so a function that can reach files and is passed on is an unknown effect here.
 */
import { dirname } from "node:path";
import type { Node } from "oxc-parser";
import { JS_EFFECTS } from "../../facts/effects.ts";
import {
  ANY,
  changeOfFolder,
  climbsElsewhere,
  type Effect,
  fromGlob,
  resolvePath,
  UNKNOWN,
  type Value,
  WORKING,
} from "../patterns.ts";
import { Lines } from "../text.ts";
import { Bindings } from "./bindings.ts";
import { canonicalName, Evaluator } from "./evaluate.ts";
import { keyOf, parseScript, quotedSpecifiers, staticImports, unwrap, walk } from "./parse.ts";

export interface References {
  /** A specifier may be a pattern, or an absolute path. */
  imports: { specifier: string; line: number }[];
  effects: Effect[];
  /** Whether it holds a `..` that could end up in a computed path. */
  climbs: boolean;
}

/** Without any of these, a file's static imports are all that it refers to, and its tree need not be built. */
const NEEDS_TREE = [
  /\brequire\b|\bimport\s*[(.]|\b(Bun|Deno|Worker|eval)\b|\b(jest|vi)\s*\.|\bmock\s*\.\s*module|[Ff]ileSnapshot/,
  /\bprocess\b(?!\.(env|std|exit|platform|argv|nextTick))|\bexport\s*\{\s*\}/,
];

/** What calling it does: the facts' word, or `load`, `eval` and so on. Undefined for a name that cannot reach files. */
function effectOf(name: string): string | undefined {
  if (JS_EFFECTS.loaders.has(name)) return "load";
  if (name === "eval") return "unknown";
  if (name === "Worker") return "worker";
  if (/^(import\.meta\.glob|require\.context)/.test(name))
    return name.startsWith("require") ? "load-folder" : "load-glob";
  const [module = "", member, ...rest] = name.split(".");
  const fallback = JS_EFFECTS.modules.get(module);
  if (member === undefined || member === "?") return fallback === undefined ? undefined : "unknown";
  const effect = JS_EFFECTS.functions.get(`${module}.${member.replace(/Sync$/, "")}`) ?? fallback;
  return effect === "none" || effect === undefined ? undefined : rest.length > 0 ? "unknown" : effect;
}

/** A comment by which a test names a module that the runner loads for it. */
const ENVIRONMENT = /@(?:jest|vitest)-environment[ \t]+(\.[^\s*]+)/g;

const SHELL_SYNTAX = /[|&;<>()$`*?\\\n]/;

class Scan implements References {
  readonly imports: References["imports"] = [];
  readonly effects: Effect[] = [];
  climbs = false;
  private readonly bindings: Bindings;
  private readonly values: Evaluator;
  /** Expressions whose use is accounted for by the node that holds them. */
  private readonly accounted = new Set<Node>();

  constructor(
    private readonly file: string,
    program: Node,
    text: string,
    private readonly lineOf: (offset: number) => number,
  ) {
    this.bindings = new Bindings(program);
    this.values = new Evaluator(file, this.bindings);
    walk(program, (node, parent) => this.visit(node, parent));
    this.climbs = climbsElsewhere(text, this.values.understood);
  }

  private visit(node: Node, parent: Node | undefined): boolean {
    const { values } = this;
    const account = (child: Node | null | undefined): void => void (child && this.accounted.add(unwrap(child)));
    switch (node.type) {
      case "ImportDeclaration":
      case "TSImportType":
        this.load(values.strings(node.source), node);
        return false;
      case "TSImportEqualsDeclaration":
        if (node.moduleReference.type === "TSExternalModuleReference")
          this.load(values.strings(node.moduleReference.expression), node);
        return false;
      case "ExportAllDeclaration":
      case "ExportNamedDeclaration": {
        if (!node.source) return true;
        const module = canonicalName(node.source.value);
        const passed =
          node.type === "ExportAllDeclaration"
            ? [module]
            : node.specifiers.map(({ local }) => canonicalName(`${module}.${keyOf(local, false)}`));
        this.load(values.strings(node.source), node);
        this.passOn(passed, node);
        return false;
      }
      case "TSTypeAnnotation":
      case "TSTypeAliasDeclaration":
      case "TSTypeParameterInstantiation":
      case "TSTypeReference":
      case "TSInterfaceDeclaration":
        return false;
      case "ImportExpression":
        this.load(values.strings(node.source), node);
        break;
      case "VariableDeclarator":
        walk(
          node.id,
          (part) => void (part.type === "Identifier" && !this.bindings.exported.has(node) && this.accounted.add(part)),
        );
        if (node.id.type !== "ArrayPattern") account(node.init);
        break;
      case "AssignmentExpression":
        account(node.left);
        if (
          node.left.type === "Identifier" &&
          parent?.type === "ExpressionStatement" &&
          this.bindings.of(node.left).length > 1
        )
          account(node.right);
        break;
      case "UnaryExpression":
        account(node.argument);
        break;
      case "ExpressionStatement":
        account(node.expression);
        break;
      case "Property":
      case "MethodDefinition":
      case "PropertyDefinition":
        if (!node.computed && !("shorthand" in node && node.shorthand)) account(node.key);
        break;
      case "MemberExpression":
        account(node.object);
        if (!node.computed) account(node.property);
        break;
      case "CallExpression":
      case "NewExpression":
        account(node.callee);
        this.call(node, parent);
        break;
    }
    if (/^(Identifier|MemberExpression|CallExpression|ImportExpression)$/.test(node.type) && !this.accounted.has(node))
      this.passOn(values.names(node), node);
    return true;
  }

  private passOn(names: readonly string[], node: Node): void {
    const name = names.find((each) => effectOf(each) !== undefined);
    if (name !== undefined)
      this.effects.push({ kind: "unknown", what: `passes on ${name}`, line: this.lineOf(node.start) });
  }

  private load(specifiers: Value, node: Node): void {
    for (const specifier of specifiers) this.imports.push({ specifier, line: this.lineOf(node.start) });
  }

  private call(node: Node & { callee: Node; arguments: Node[] }, parent: Node | undefined): void {
    const { values } = this;
    const [first, second] = node.arguments;
    const names = values.names(node.callee);
    const callee = unwrap(node.callee);
    const method = callee.type === "MemberExpression" ? keyOf(callee.property, callee.computed) : undefined;
    const read = (path: Value): number => this.effects.push({ kind: "read", path, line: this.lineOf(node.start) });
    const isOwnUrl = (): boolean => values.strings(second).includes(this.file);

    if (first && names.includes("util.promisify")) this.accounted.add(unwrap(first));
    if (method === "toMatchFileSnapshot") read(resolvePath([[dirname(this.file)], values.strings(first)]));
    if (method === "fileSnapshot") read(values.strings(second));
    // Such a URL may be fetched or handed to anything. One of a folder is only a base for other paths.
    if (names.includes("URL") && second && isOwnUrl() && !this.takesPath(parent))
      read(values.strings(node).filter((path) => !/(^|\/)\.{0,2}$/.test(path)));
    if (method === "module" && names.length === 0 && /\bmock$/.test(this.source(callee)))
      this.load(values.strings(first), node);
    if (names.includes("module.createRequire") && !values.strings(first).every((path) => path === this.file))
      this.unknown("makes a require function for another place", node);
    for (const name of names) this.perform(effectOf(name), name, node);
  }

  /** Whether it makes a plain path of the URL that it holds, which is then followed as any other path is. */
  private takesPath(node: Node | undefined): boolean {
    return node?.type === "CallExpression"
      ? this.values.names(node.callee).some((name) => name.endsWith(".fileURLToPath"))
      : node?.type === "MemberExpression" && keyOf(node.property, node.computed) === "pathname";
  }

  private source(callee: Node): string {
    const object = callee.type === "MemberExpression" ? unwrap(callee.object) : undefined;
    return object?.type === "MemberExpression" ? (keyOf(object.property, object.computed) ?? "") : "";
  }

  private unknown(what: string, node: Node): void {
    this.effects.push({ kind: "unknown", what, line: this.lineOf(node.start) });
  }

  private perform(effect: string | undefined, name: string, node: Node & { arguments: Node[] }): void {
    if (effect === undefined) return;
    const { values, effects } = this;
    const [first, second] = node.arguments;
    const line = this.lineOf(node.start);
    switch (effect) {
      case "load":
        // Vitest takes `import("./a")` for a specifier, and that is visited in its turn.
        if (first?.type !== "ImportExpression") this.load(values.strings(first), node);
        break;
      case "load-glob":
        this.load(
          fromGlob((values.items(first) ?? [values.strings(first)]).flat().filter((glob) => !glob.startsWith("!"))).map(
            (glob) => (glob.startsWith("/") ? ANY : glob),
          ),
          node,
        );
        break;
      case "load-folder":
        this.load(
          values.strings(first).map((folder) => `${folder}/${ANY}`),
          node,
        );
        break;
      case "read":
        effects.push({ kind: "read", path: values.strings(first), line });
        break;
      case "glob":
        effects.push({
          kind: "read",
          path:
            second?.type === "ObjectExpression" || second?.type === "Identifier"
              ? UNKNOWN
              : fromGlob(values.strings(first)),
          line,
        });
        break;
      case "chdir":
        effects.push(...changeOfFolder(values.strings(first), line));
        break;
      case "worker":
      case "fork":
      case "start":
      case "shell":
        this.start(effect, node, line);
        break;
      default:
        this.unknown(`uses ${name}`, node);
    }
  }

  /** The options of a call are whatever follows its command, callbacks aside. */
  private start(effect: string, node: Node & { arguments: Node[] }, line: number): void {
    const { values } = this;
    const [first, ...rest] = node.arguments.map(unwrap).filter(({ type }) => !type.includes("Function"));
    const options = [first, ...rest].find((each) => each?.type === "ObjectExpression");
    const properties = options?.type === "ObjectExpression" ? options.properties : [];
    const option = (name: string): Node | undefined =>
      properties
        .map((each) => (each.type === "Property" && keyOf(each.key, each.computed) === name ? each.value : undefined))
        .find(Boolean);
    const list = rest.find((each) => each !== options);
    const isOpaque =
      properties.some(({ type }) => type !== "Property") ||
      rest.filter((each) => each !== options).length > 1 ||
      ["eval", "execArgv", "execPath"].some(option);
    const program = values.items(first) ?? values.items(option("cmd")) ?? [values.strings(first)];
    const words = [...program, ...(list ? (values.items(list) ?? [UNKNOWN]) : [])];
    const folder = option("cwd") ? values.strings(option("cwd")) : undefined;
    if (isOpaque || (list && !values.items(list) && !options))
      this.unknown("starts a program with options that are computed", node);
    else if (effect === "worker" || effect === "fork")
      this.effects.push({ kind: "start", command: [["node"], ...words], folder, line });
    else if (effect === "start" && !option("shell")) this.effects.push({ kind: "start", command: words, folder, line });
    else {
      // What is computed could be any shell syntax.
      const text = words.map((word) => (word.length === 1 ? word[0] : ANY)).join(" ");
      if (SHELL_SYNTAX.test(text) || text.includes(ANY)) this.unknown("runs a shell command", node);
      else
        this.effects.push({
          kind: "start",
          command: [...text.matchAll(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g)].map(([word]) => [word.replace(/["']/g, "")]),
          folder,
          line,
        });
    }
  }
}

/** A file's static imports, when they are all that it refers to. This is many times faster than building its tree. */
function plainReferences(file: string, text: string): References | undefined {
  const specifiers = NEEDS_TREE.some((each) => each.test(text)) ? undefined : staticImports(file, text);
  const reachesFiles = (specifier: string): boolean =>
    JS_EFFECTS.modules.has(canonicalName(specifier)) || (specifier === "node:test" && /\brun\b/.test(text));
  if (!specifiers || specifiers.some(reachesFiles)) return undefined;
  const lineOf = new Lines(text).lineAt;
  const spans = specifiers.map((specifier): [number, number] => {
    const start = Math.max(0, text.indexOf(`"${specifier}"`), text.indexOf(`'${specifier}'`));
    return [start, start + specifier.length + 2];
  });
  const imports = specifiers.map((specifier, at) => ({ specifier, line: lineOf(spans[at]?.[0] ?? 0) }));
  return { imports, effects: [], climbs: climbsElsewhere(text, spans) };
}

function scannedReferences(file: string, text: string): References {
  const { program, errors } = parseScript(file, text);
  const lineOf = new Lines(text).lineAt;
  const broken = errors.slice(0, 1).map(
    ({ message, labels }): Effect => ({
      kind: "unknown",
      what: `does not parse (${message})`,
      line: lineOf(labels[0]?.start ?? 0),
    }),
  );
  const { imports, effects, climbs } = new Scan(file, program, text, lineOf);
  return { imports, effects: [...broken, ...effects], climbs };
}

export function referencesOf(file: string, text: string): References {
  try {
    const references = plainReferences(file, text) ?? scannedReferences(file, text);
    const { lineAt } = new Lines(text);
    for (const { 1: specifier = "", index } of text.matchAll(ENVIRONMENT))
      references.imports.push({ specifier: `${WORKING}/${specifier}`, line: lineAt(index) });
    return references;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return {
      imports: quotedSpecifiers(text).map((specifier) => ({ specifier, line: 1 })),
      effects: [{ kind: "unknown", what: "is too intricate to follow", line: 1 }],
      climbs: true,
    };
  }
}
