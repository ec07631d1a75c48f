/** dpkg's database: `status` with `info/*.list`, and distroless images' `status.d` with its `*.md5sums`. */
import { PROGRAM_FACTS } from "../../facts/programs.ts";
import { namesIn, type RootedView, readText } from "../../rooted-view.ts";
import { paragraphsOf, type Records } from "./record.ts";

const DATABASE = "/var/lib/dpkg";
/** In every other state, some of the package's files may be there. */
const REMOVED = /\s(not-installed|config-files)$/;

type Stanza = Map<string, string>;

/** Undefined if the root has no such database. */
export function readDpkg(root: RootedView): Records | undefined {
  const status = readText(root, `${DATABASE}/status`);
  const separate = namesIn(root, `${DATABASE}/status.d`).filter((name) => !name.endsWith(".md5sums"));
  if (status === undefined && separate.length === 0) return undefined;

  const diversions = readDiversions(root);
  const records = (text: string, lists: string[]): Records =>
    paragraphsOf(text)
      .map(parseStanza)
      .filter((stanza) => !REMOVED.test(stanza.get("status") ?? ""))
      .map((stanza) => {
        const [name, version, architecture] = ["package", "version", "architecture"].map((key) => stanza.get(key));
        if (!name || !version) return undefined;
        const [, sourceName = name, sourceVersion = version] =
          /^([^\s(]+)(?:\s*\(\s*(\S+?)\s*\))?/.exec(stanza.get("source") ?? "") ?? [];
        const stems = [...lists, `info/${name}:${architecture}`, `info/${name}`];
        const paths = readPaths(root, stems)?.flatMap((path) => [path, ...(diversions.get(path) ?? [])]);
        return { name, version, architecture, source: { name: sourceName, version: sourceVersion }, paths };
      });
  return [
    ...records(status ?? "", []),
    ...separate.flatMap((name) => records(readText(root, `${DATABASE}/status.d/${name}`) ?? "", [`status.d/${name}`])),
  ];
}

/** Field names are in lower case, and only the first line of each value is kept. Two stanzas that ran together give no field. */
function parseStanza(paragraph: string): Stanza {
  const fields = Array.from(
    paragraph.matchAll(/^([^\s:]+):(.*)$/gm),
    ([, key = "", value = ""]) => [key.toLowerCase(), value.trim()] as const,
  );
  const stanza = new Map(fields);
  return stanza.size === fields.length ? stanza : new Map();
}

function readPaths(root: RootedView, stems: string[]): string[] | undefined {
  for (const extension of ["list", "md5sums"]) {
    for (const stem of stems) {
      const lines = readText(root, `${DATABASE}/${stem}.${extension}`)?.split("\n").filter(Boolean);
      if (!lines) continue;
      if (extension === "list") return lines;
      // Checksums leave out configuration files, which may be all that the package is for.
      const paths = lines.map((line) => line.replace(/^\S+ [ *]?(\.?\/)?/, "/"));
      return paths.every((path) => PROGRAM_FACTS.documentation.test(path)) ? undefined : paths;
    }
  }
  return undefined;
}

/** Where a path's file may have been put instead. Packages that list the path are given both. */
function readDiversions(root: RootedView): Map<string, string[]> {
  const lines = (readText(root, `${DATABASE}/diversions`) ?? "").split("\n");
  const diversions = new Map<string, string[]>();
  for (let at = 0; at + 2 < lines.length; at += 3) diversions.set(lines[at] ?? "", lines.slice(at + 1, at + 2));
  return diversions;
}
