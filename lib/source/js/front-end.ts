/** JavaScript and TypeScript for source reachability. The parser is loaded only for a target that has some. */
import { JAVASCRIPT_FACT_PACK } from "../../facts/javascript.ts";
import type { FrontEnd } from "../front-end.ts";
import type { SourceTree } from "../tree.ts";
import { RUN_BY_NODE, SCRIPT_FILE } from "./file-kinds.ts";

const holdsScripts = (tree: SourceTree, folder: string): boolean =>
  [...tree.names(folder)].some((name) => name === "package.json" || SCRIPT_FILE.test(name));

export const JAVASCRIPT: FrontEnd = {
  language: "javascript",
  facts: JAVASCRIPT_FACT_PACK,
  claims: (tree, path) =>
    tree.locate(path).kind === "directory"
      ? [...tree.names(path)].some(
          (name) => name === "package.json" || (name.startsWith("index.") && SCRIPT_FILE.test(name)),
        )
      : SCRIPT_FILE.test(path) || RUN_BY_NODE.test(tree.text(path) ?? ""),
  async open(workspace) {
    const { tree, root, entries } = workspace;
    if (entries.length === 0 && !holdsScripts(tree, root) && !holdsScripts(tree, `${root}/src`)) return undefined;
    const { JavaScriptProject } = await import("./project.ts");
    return new JavaScriptProject(workspace);
  },
};
