/**
 * Python, as `assay reach DIR` sees it. The parser and the rules are loaded only for a target that has Python of its
 * own.
 */
import { PYTHON_FACT_PACK } from "../../facts/python.ts";
import type { FrontEnd } from "../front-end.ts";
import { Environment, isScript } from "./layout/environment.ts";

export const PYTHON_FRONT_END: FrontEnd = {
  language: "python",
  facts: PYTHON_FACT_PACK,
  claims: (tree, path) =>
    isScript(tree, path) || ["__main__.py", "__init__.py"].some((name) => tree.names(path).has(name)),
  async open(workspace) {
    const environment = new Environment(workspace);
    if (workspace.entries.length === 0 && !environment.ownFiles.some((path) => environment.isOwn(path)))
      return undefined;
    const [{ parserFor }, { startsOf }, { Sources }, { PythonProject }] = await Promise.all([
      import("../tree-sitter.ts"),
      import("./layout/entries.ts"),
      import("./sources.ts"),
      import("./project.ts"),
    ]);
    return new PythonProject(
      new Sources(await parserFor("python"), environment, startsOf(environment, workspace.entries)),
      workspace.mode,
    );
  },
};
