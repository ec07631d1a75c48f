/** What Assay must know of a scanner. A new scanner is one more of these. */
import type { SbomFormat } from "../../inventory/component.ts";
import type { Feed } from "../../inventory/feed.ts";
import type { VexFormat } from "../../inventory/vex.ts";
import type { Reported } from "../findings.ts";

export interface Adapter {
  /** With the placeholders of a configured command. */
  command: readonly [string, ...string[]];
  env: Readonly<Record<string, string>>;
  /** The statuses after which its output counts. */
  exits: readonly number[];
  /** Its offline database, by relative path. */
  database(feed: Feed): Map<string, Uint8Array | string>;
  /** The ecosystems that such a database holds; all, when undefined. */
  ecosystems?: readonly string[];
  /** The VEX formats that it takes with an SBOM of this format, when these are on offer. */
  vex(format: SbomFormat, offered: readonly VexFormat[]): readonly VexFormat[];
  /** What it says of an SBOM that it cannot read. */
  unsupported: RegExp;
  /** What it says when its output is incomplete, although its status is clean. */
  broken?: RegExp;
  /** Throws an `AssayError` for output that is not its own. */
  read(output: Uint8Array): Reported[];
}

export const OUTPUT = { name: "its output" };
