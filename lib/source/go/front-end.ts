/** Go, for source reachability. The analysis itself is loaded only once the target is seen to hold Go. */
import { join } from "node:path";
import pack from "../../facts/go.json";
import type { FrontEnd } from "../front-end.ts";
import { isWithin, type SourceTree } from "../tree.ts";

/** What the go command skips, and where dependencies are kept. A module cache has `@` before each version. */
const NOT_OWN = /^[._]|@v\d|^(testdata|node_modules|site-packages)$/;

const holdsGo = (tree: SourceTree, folder: string): boolean =>
  tree
    .names(folder)
    .values()
    .some((name) => name.endsWith(".go"));

function ownFolders(tree: SourceTree, root: string): string[] {
  const folders = [root];
  for (const folder of folders) {
    for (const name of [...tree.names(folder)].sort()) {
      const path = join(folder, name);
      const isVendor =
        name === "vendor" && (folder === root || tree.names(folder).has("go.mod") || !holdsGo(tree, path));
      if (isVendor || NOT_OWN.test(name) || name.endsWith(".go")) continue;
      const place = tree.locate(path);
      if (place.kind === "directory" && place.path === path) folders.push(path);
    }
  }
  return folders.filter((folder) => holdsGo(tree, folder));
}

export const GO: FrontEnd = {
  language: "go",
  facts: pack,
  claims: (tree, path) => (tree.locate(path).kind === "directory" ? holdsGo(tree, path) : path.endsWith(".go")),
  async open(workspace) {
    const { tree, root, entries, libraryPath } = workspace;
    const isInstalled = (folder: string): boolean =>
      libraryPath.some((each) => each !== root && isWithin(root, each) && isWithin(each, folder));
    const folders = ownFolders(tree, root).filter((folder) => !isInstalled(folder));
    if (folders.length === 0 && entries.length === 0) return undefined;
    const { openProject } = await import("./calls/project.ts");
    return openProject(workspace, folders);
  },
};
