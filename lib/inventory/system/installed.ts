/**
 * The distribution's packages in a root file system, and the files of each.
 * The databases are believed: software that was copied in belongs to no package.
 */
import { byText } from "../../order.ts";
import { namesIn, type RootedView } from "../../rooted-view.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { spell } from "../purl.ts";
import { readApk } from "./apk.ts";
import { type Distribution, readDistribution } from "./distribution.ts";
import { readDpkg } from "./dpkg.ts";
import type { PackageRecord } from "./record.ts";

export interface InstalledPackage extends Omit<PackageRecord, "paths"> {
  /** With the qualifiers `arch`, `distro` and `upstream`, as syft writes them. `advisedAs` gives OSV's name for it. */
  purl: string;
  /**
   * Its regular files and links that are there, each where it really lies: `/lib/x` is `/usr/lib/x` under a merged
   * `/usr`. Undefined when the database does not list them, so nothing can be proven of the package.
   */
  files(): string[] | undefined;
  /** Whether it lists a file of one of these names, which is quicker to tell than where its files lie. */
  mayHold(names: ReadonlySet<string>): boolean;
}

export interface Installed {
  distribution: Distribution | undefined;
  /** Sorted by purl. */
  packages: InstalledPackage[];
  /** The databases that are there and were not read, or not in full. */
  unlisted: Reason[];
  /** The packages that list a file, given by its real path. */
  ownersOf(path: string): InstalledPackage[];
}

const READERS = [
  { manager: "dpkg", type: "deb", usualDistribution: "debian", read: readDpkg },
  { manager: "apk", type: "apk", usualDistribution: "alpine", read: readApk },
];

/** Each is there if one of its folders holds anything. */
const OTHER_DATABASES = {
  rpm: ["/var/lib/rpm", "/usr/lib/sysimage/rpm", "/usr/share/rpm", "/var/lib/rpmmanifest"],
  pacman: ["/var/lib/pacman/local"],
  Portage: ["/var/db/pkg"],
  XBPS: ["/var/db/xbps"],
  opkg: ["/usr/lib/opkg", "/var/lib/opkg"],
  Chisel: ["/var/lib/chisel"],
  Nix: ["/nix/store"],
};

/** `root` comes from `rootedView(files, folder)`. */
export function readInstalled(root: RootedView): Installed {
  const distribution = readDistribution(root);
  const databases = READERS.map(({ read, ...reader }) => ({ ...reader, records: read(root) ?? [] }));
  const packages = databases
    .flatMap(({ type, usualDistribution, records }) =>
      records
        .filter((record) => record !== undefined)
        .map(({ paths, ...record }): InstalledPackage => {
          let files: string[] | undefined;
          return {
            ...record,
            purl: purlOfRecord(type, distribution ?? { id: usualDistribution, version: undefined }, record),
            files: () => (files ??= paths && locateFiles(root, paths)),
            mayHold: (names) => paths?.some((path) => names.has(path.slice(path.lastIndexOf("/") + 1))) ?? false,
          };
        }),
    )
    .sort((a, b) => byText(a.purl, b.purl));

  const damaged = databases
    .filter(({ records }) => records.includes(undefined))
    .map(({ manager }) => ({
      code: "damaged-package-database",
      message: `the ${manager} database has an entry that is not one package with a version`,
    }));
  const unsupported = Object.entries(OTHER_DATABASES).flatMap(([manager, folders]) => {
    const folder = folders.find((each) => namesIn(root, each).length > 0);
    const message = `the ${manager} database in ${folder} is not read; only those of dpkg and apk are`;
    return folder ? { code: "unsupported-package-database", message } : [];
  });

  let owners: Map<string, InstalledPackage[]> | undefined;
  return {
    distribution,
    packages,
    unlisted: [...damaged, ...unsupported],
    ownersOf(path) {
      if (!owners) {
        owners = new Map();
        for (const owner of packages) for (const file of owner.files() ?? []) owners.getOrInsert(file, []).push(owner);
      }
      return owners.get(path) ?? [];
    },
  };
}

function locateFiles(root: RootedView, paths: string[]): string[] {
  const entries = paths.flatMap((path) => root.paths.entry(path) ?? []);
  // A listed folder may be a link here, as /lib is, and is then no more the package's own than any other folder.
  const files = entries.filter(
    ({ path, kind }) => kind === "file" || (kind === "link" && root.paths.follow(path)?.kind !== "directory"),
  );
  return [...new Set(files.map(({ path }) => path))];
}

function purlOfRecord(type: string, distribution: Distribution, record: Omit<PackageRecord, "paths">): string {
  const { name, version, architecture, source } = record;
  const upstream =
    source.version !== version ? `${source.name}@${source.version}` : source.name !== name && source.name;
  const qualifiers = {
    ...(architecture ? { arch: architecture } : {}),
    ...(distribution.version ? { distro: `${distribution.id}-${distribution.version}` } : {}),
    ...(upstream ? { upstream } : {}),
  };
  const parts = { type, namespace: distribution.id, name: name.toLowerCase(), version };
  return spell(Object.keys(qualifiers).length > 0 ? { ...parts, qualifiers } : parts);
}
