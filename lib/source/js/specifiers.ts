/**
 * The files that a specifier could name when only its start and its end are known.
 * What is computed is taken not to climb out with `..`. What is written out may.
 */
import { basename, dirname, isAbsolute, join, posix, resolve } from "node:path";
import { fits, type Pattern, type Spelling } from "../flow/keys.ts";
import { isWithin } from "../tree.ts";
import { COMPONENT, isSource } from "./file-kinds.ts";
import type { Installation } from "./installation.ts";

const BEFORE_QUERY = /^.*?\.[cm]?[jt]sx?(?=[?#])/;
const AMONG_PACKAGES = /node_modules(?:\/@[^/]*)?(?:\/[^/]*)?$/;
const LOOKS_LIKE_SCRIPT = /^#!.*\bnode\b|\bexports\s*[.=]|\brequire\(/;

/** What is left of a specifier once the parts of a URL that name no file are gone. */
export function withoutUrlParts(spelling: Spelling): Spelling {
  const bare = (text: string): string => text.replace(/^file:\/\//, "");
  if (typeof spelling === "string") return bare(spelling);
  const [prefix, suffix] = [bare(spelling.prefix), spelling.suffix.replace(/[?#].*$/, "")];
  const isWhole = prefix === spelling.prefix && suffix === spelling.suffix;
  return BEFORE_QUERY.exec(prefix)?.[0] ?? (isWhole ? spelling : { prefix, suffix });
}

/** Takes `.`, `..` and doubled slashes out of the end. Each `..` there may undo one folder of the start. */
function normalised(pattern: Pattern): Pattern {
  const steps = pattern.suffix.split("/");
  const last = steps.findLastIndex((step) => /^\.\.?$/.test(step) && steps.length > 1);
  const suffix = (last < 0 ? pattern.suffix : ["", ...steps.slice(last + 1)].join("/")).replace(/\/+/g, "/");
  const climbs = steps.filter((step) => step === "..").length;
  const prefix =
    climbs > 0 && /^(?:\.\.?)?\//.test(pattern.prefix)
      ? `${posix.dirname(`${pattern.prefix}_`)}/${"../".repeat(climbs)}`
      : pattern.prefix;
  return suffix === pattern.suffix ? pattern : { prefix, suffix };
}

/** `head` is what the prefix stands for in `name`. A file may be named without its ending, or by its folder. */
function fitsAs(pattern: Pattern, name: string, head: string): boolean {
  if (!name.startsWith(head)) return false;
  const { prefix, suffix, shape } = pattern;
  const folder = dirname(name);
  // Where nothing lies between two slashes, they are one.
  const ends = { prefix: suffix.startsWith("/") ? head.replace(/\/$/, "") : head, suffix };
  return [name, name.replace(/\.\w+$/, ""), name.replace(/\.([cm]?)tsx?$/, ".$1js"), folder, `${folder}/`].some(
    (each) => (shape === undefined ? fits(ends, each) : fits(pattern, prefix + each.slice(head.length))),
  );
}

/** Without a folder, it is asked of any module's `require`. */
export function filesMatching(installation: Installation, written: Pattern, folder: string | undefined): string[] {
  const pattern = normalised(written);
  const isPath = isAbsolute(pattern.prefix) || (folder !== undefined && /^\.\.?\//.test(pattern.prefix));
  const found = isPath ? byPath(installation, pattern, folder ?? "/") : byName(installation, pattern, folder);
  // A folder leads to whichever file its manifest chooses.
  const chosen = (path: string): string[] =>
    basename(path) === "package.json" && !pattern.suffix.endsWith(".json")
      ? installation.resolve(`${dirname(path)}/`, "/", "require")
      : [path];
  const canLoad = (path: string): boolean =>
    isSource(path) ||
    COMPONENT.test(path) ||
    path.endsWith(".node") ||
    installation.packages.programs().has(path) ||
    (isPath && !basename(path).includes(".") && LOOKS_LIKE_SCRIPT.test(installation.tree.text(path) ?? ""));
  return [...new Set(found.flatMap(chosen))].filter(canLoad);
}

function byPath(installation: Installation, pattern: Pattern, folder: string): string[] {
  const { tree, root } = installation;
  const sample = resolve(folder, `${pattern.prefix}_`);
  const place = tree.locate(dirname(sample)).path;
  // Only what belongs to the application is searched, and never the whole machine.
  const isSibling = !isWithin(root, place) && isWithin(dirname(root), place) && dirname(root) !== "/";
  const isNear = !isWithin(place, root) && (isSibling || !isAbsolute(pattern.prefix));
  const files = isNear ? tree.filesUnder(place) : installation.everything();
  const head = join(place, basename(sample)).slice(0, -1);
  const namesPackage = AMONG_PACKAGES.test(head) || pattern.suffix.includes("node_modules");
  const isLocal = installation.assumesLocalImports && !namesPackage;
  const entersPackage = (path: string): boolean => path.includes("/node_modules/", place.length - 1);
  return files.filter((path) => fitsAs(pattern, path, head) && !(isLocal && entersPackage(path)));
}

function byName(installation: Installation, pattern: Pattern, folder: string | undefined): string[] {
  const { packages, root } = installation;
  const { prefix, suffix } = pattern;
  const isAnywhere = prefix === "" || /^[.#]/.test(prefix) || installation.isAlias(`${prefix}_`, folder ?? root);
  const homes = packages
    .all()
    .filter(({ name }) => fits(pattern, name) || (prefix.startsWith(`${name}/`) && packages.hasExportsMap(name)))
    .map((each) => each.folder);
  const named = installation
    .everything()
    .filter(
      (path) =>
        (isAnywhere && fitsAs(pattern, path, "")) ||
        homes.some((home) => isWithin(home, path)) ||
        fitsAs(pattern, path.split("/node_modules/").at(-1) as string, prefix),
    );
  // The end may be a subpath, which an `exports` map turns into any other.
  const mapped = [...suffix.matchAll(/\//g)].flatMap(({ index }) =>
    packages
      .all()
      .filter(({ name }) => fits({ prefix, suffix: suffix.slice(0, index) }, name))
      .flatMap((each) => installation.exposedBy(each.folder, `.${suffix.slice(index)}`)),
  );
  const isLocal = prefix === "" && installation.assumesLocalImports;
  return [...named, ...mapped].filter((path) => !isLocal || installation.homeOf(path) === root);
}
