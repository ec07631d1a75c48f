/** A frozen OSV feed: records from JSON files and from OSV's own zip exports, indexed by package and by alias. */
import { unzipSync } from "fflate";
import { AssayError } from "../error.ts";
import { parseDocument } from "../evidence/document.ts";
import { type Ecosystem, ecosystemNamed, normalName } from "./ecosystems.ts";
import { type Affected, idsOf, OsvRecord } from "./osv.ts";

const MAX_UNPACKED_BYTES = 4 * 2 ** 30;

export interface Advisory {
  record: OsvRecord;
  /** As the feed holds it. */
  bytes: Uint8Array;
}

/** What one record says of one package. */
export interface Entry {
  record: OsvRecord;
  affected: Affected;
  ecosystem: Ecosystem;
  name: string;
  /** A distribution's, such as `12`. */
  release: string | undefined;
}

function unpack(name: string, archive: Uint8Array): [string, Uint8Array][] {
  let total = 0;
  try {
    // The directory is summed before anything is inflated.
    unzipSync(archive, {
      filter({ originalSize }) {
        total += originalSize;
        return false;
      },
    });
    if (total > MAX_UNPACKED_BYTES) throw new Error(`it unpacks to more than ${MAX_UNPACKED_BYTES} bytes`);
    const members = unzipSync(archive, { filter: (file) => /(^|\/)[^./][^/]*\.json$/i.test(file.name) });
    return Object.entries(members).map(([member, bytes]) => [`${name}:${member}`, bytes]);
  } catch (cause) {
    throw new AssayError("bad-archive", {
      message: `${name} cannot be unpacked: ${(cause as Error).message}`,
      hint: "Download it again, or unpack it into the feed.",
      cause,
    });
  }
}

/** `files` are the feed's, by name. Those that are neither JSON nor zip are passed over. */
export function readAdvisories(files: Iterable<readonly [string, Uint8Array]>): Advisory[] {
  return [...files]
    .flatMap(([name, bytes]) =>
      /\.zip$/i.test(name) ? unpack(name, bytes) : /\.json$/i.test(name) ? [[name, bytes] as const] : [],
    )
    .map(([name, bytes]) => ({ record: parseDocument(OsvRecord, bytes, { name }), bytes }));
}

/** Sets of ids that are joined by some list, each under every one of its ids. */
export function aliasGroups(lists: Iterable<readonly string[]>): Map<string, Set<string>> {
  const groups = new Map<string, Set<string>>();
  for (const ids of lists) {
    const joined = new Set(ids.flatMap((id) => [...(groups.get(id) ?? [id])]));
    for (const id of joined) groups.set(id, joined);
  }
  return groups;
}

/** The first CVE, or else the first id. */
export function preferredId(ids: Iterable<string>): string {
  const sorted = [...ids].sort();
  return sorted.find((id) => id.startsWith("CVE-")) ?? sorted[0] ?? "";
}

/** `12` for `Debian:12`. */
export const releaseOf = (ecosystem: string): string | undefined => /:v?(\d[\d.]*)/.exec(ecosystem)?.[1];

export class Feed {
  /** Sorted by id, with the latest of any that is there twice. Withdrawn ones are included here, and nowhere else. */
  readonly advisories: Advisory[];
  readonly entries: Entry[];
  private readonly byPackage: Map<string, Entry[]>;
  private readonly aliases: Map<string, Set<string>>;

  constructor(advisories: readonly Advisory[]) {
    const byAge = advisories.toSorted(
      (a, b) => Date.parse(a.record.modified ?? "") - Date.parse(b.record.modified ?? "") || 0,
    );
    const latest = new Map(byAge.map((advisory) => [advisory.record.id, advisory]));
    this.advisories = [...latest.keys()].sort().map((id) => latest.get(id) as Advisory);
    const records = this.advisories.map(({ record }) => record).filter(({ withdrawn }) => !withdrawn);
    this.aliases = aliasGroups(records.map(idsOf));
    this.entries = records.flatMap((record) =>
      record.affected.flatMap((affected) => {
        const { ecosystem: full = "", name = "" } = affected.package ?? {};
        const ecosystem = ecosystemNamed(full);
        return ecosystem ? { record, affected, ecosystem, name, release: releaseOf(full) } : [];
      }),
    );
    this.byPackage = Map.groupBy(
      this.entries,
      ({ ecosystem, name }) => `${ecosystem.name} ${normalName(ecosystem, name)}`,
    );
  }

  about(ecosystem: Ecosystem, name: string): Entry[] {
    return this.byPackage.get(`${ecosystem.name} ${normalName(ecosystem, name)}`) ?? [];
  }

  /** One name for a vulnerability, whichever of its ids is given. */
  nameOf(id: string): string {
    return preferredId(this.aliases.get(id) ?? [id]);
  }
}
