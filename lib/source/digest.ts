/** The digest that names a source target: that of its own sources, manifests and lock files, without installed dependencies. */
import { basename, join, relative } from "node:path";
import { type Digest, digestBytes, digestJson } from "../evidence/digest.ts";
import type { SourceTree } from "./tree.ts";

const OWN_FILE =
  /\.(?:[cm]?[jt]sx?|py|go|toml|cfg|lock|mod|sum|work)$|\/(?:package(?:-lock)?|tsconfig)\.json$|\/pnpm-lock\.yaml$/;
const INSTALLED = new Set(["node_modules", "site-packages", "vendor"]);

export function targetDigest(tree: SourceTree, root: string): Digest {
  const isOwn = (folder: string): boolean =>
    !INSTALLED.has(basename(folder)) &&
    tree.locate(folder).path === folder &&
    tree.locate(join(folder, "pyvenv.cfg")).kind === undefined;
  const files = tree.filesUnder(root, isOwn).filter((path) => OWN_FILE.test(path));
  return digestJson(
    files.map((path) => [relative(root, path).replaceAll("\\", "/"), digestBytes(tree.bytes(path) ?? "")]),
  );
}
