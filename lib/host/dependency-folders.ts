/** Where a checkout's dependencies lie, worked out before the sandbox exists so that they can be granted. */
import { readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { inspect, realPath } from "./paths.ts";

export const GO_VARIABLES = ["GOMODCACHE", "GOPATH", "HOME"] as const;

/** As the go command finds it, but for `go env -w`. */
export function goModuleCache(): string | undefined {
  const { GOMODCACHE, GOPATH, HOME } = process.env;
  const path = GOPATH?.split(delimiter)[0] || (HOME && join(HOME, "go"));
  const cache = GOMODCACHE || (path && join(path, "pkg/mod"));
  return cache ? realPath(cache) : undefined;
}

/** The `node_modules` of a folder, and every other one that its entries link into. */
export function nodeModulesOf(folder: string): string[] {
  const own = realPath(join(folder, "node_modules"));
  if (!inspect(own)?.isDirectory()) return [];
  const links = readdirSync(own, { withFileTypes: true }).filter((entry) => entry.isSymbolicLink());
  return [
    ...new Set(
      [own, ...links.map(({ name }) => realPath(join(own, name)))].flatMap(
        (path) => /^.*?\/node_modules(?=\/|$)/.exec(path) ?? [],
      ),
    ),
  ];
}
