/**
 * Lowers one JavaScript or TypeScript file. Its top level takes what Node's CommonJS wrapper does, whichever kind
 * it is.
 */
import type { Node as Syntax } from "oxc-parser";
import { type Module, NOTHING, type Node, newModule } from "../../ir.ts";
import { oversize } from "../../text.ts";
import { COMPILED } from "../file-kinds.ts";
import { parseScript } from "../parse.ts";
import { lowerExpression } from "./expressions.ts";
import { hoist, saysStrict } from "./functions.ts";
import { EXPORTS, type JsxSettings, Lowering } from "./lowering.ts";
import { declaredBy } from "./modules.ts";
import { lowerStatements } from "./statements.ts";

export interface Script extends Module {
  /** It has `import` or `export` statements, so its default export is not its whole `module.exports`. */
  isEsm?: boolean;
}

/** The parameters of every top level, in order. */
const WRAPPER = [EXPORTS, "exports", "require", "module", "__filename", "__dirname"];

class FileLowering extends Lowering {
  override expression(node: Syntax | null | undefined, name?: string): Node {
    this.size++;
    return node ? lowerExpression(this, node, name) : NOTHING;
  }

  override statements(nodes: readonly Syntax[]): Node {
    return lowerStatements(this, nodes);
  }
}

export const unreadable = (path: string, name: string, fault: string): Script =>
  Object.assign(newModule(path, name, 1), { fault });

/** `configured` is asked only of a file with JSX. */
export function lowerScript(path: string, name: string, text: string, configured: () => JsxSettings): Script {
  const excess = oversize(text);
  if (excess) return unreadable(path, name, excess);
  const module: Script = newModule(path, name, 1);
  let jsx: JsxSettings | undefined;
  const l = new FileLowering(module, text, () => {
    jsx ??= withPragmas(configured(), text);
    return jsx;
  });
  try {
    const { program, errors } = parseScript(path, text);
    const [error] = errors;
    if (error)
      return unreadable(
        path,
        name,
        `does not parse: line ${l.lines.lineAt(error.labels[0]?.start ?? 0)}: ${error.message}`,
      );
    const body = program.body as Syntax[];
    // Node also takes `import.meta` or an outermost `await` for the sign of a module.
    const isModule = COMPILED.test(path)
      ? body.some(({ type }) => type.startsWith("Export") || type === "ImportDeclaration")
      : program.sourceType === "module";
    module.isEsm = isModule && !body.some(({ type }) => type === "TSExportAssignment");
    l.isStrict = module.isEsm || saysStrict(body);
    module.top.parameters = WRAPPER.map((each) => ({ variable: l.bind(each), kind: "positional" }));
    module.top.receiver = l.bind("this");
    for (const each of body)
      if (each.type !== "FunctionDeclaration") for (const own of declaredBy(each)) l.scope.names.delete(own);
    hoist(l, body);
    module.top.body = l.statements(body);
  } catch (error) {
    if (error instanceof RangeError) return unreadable(path, name, "is nested too deeply to read");
    throw error;
  }
  module.top.size = l.size;
  for (const { lexical, assigned, each } of l.finished) {
    const confined = [...assigned].flatMap(([variable, until]) =>
      until >= 0 && !l.captured.has(variable) ? [variable] : [],
    );
    each.locals = [...new Set([...lexical, ...confined])];
  }
  module.functions.sort((a, b) => a.line - b.line || a.column - b.column);
  return module;
}

function withPragmas({ factories, sources }: JsxSettings, text: string): JsxSettings {
  const pragmas = (pattern: RegExp): string[] => Array.from(text.matchAll(pattern), ([, value = ""]) => value);
  return {
    factories: [...factories, ...pragmas(/@jsx(?:Frag)?\s+([\w$.]+)/g)],
    sources: [...sources, ...pragmas(/@jsxImportSource\s+([^\s*]+)/g)],
  };
}
