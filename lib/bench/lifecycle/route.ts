/** The three closed routes. Only `authority/` makes an audited one, after checking its signatures. */
import { z } from "zod";
import { Digest } from "../../evidence/digest.ts";
import { Commit } from "../project.ts";
import type { Checkpoint } from "./checkpoint.ts";

export const Revision = z.object({ commit: Commit, tree: Commit });
export type Revision = z.infer<typeof Revision>;

export const RouteName = z.enum(["local", "baseline", "candidate"]);
export type RouteName = z.infer<typeof RouteName>;

/** The digest of each authority document that was verified, by its file name. */
export const Reviewed = z.record(z.string(), Digest);

interface Audited {
  /** Whose behaviour is measured: the historical revision for a baseline, and the checkout for a candidate. */
  analyzer: Revision;
  harness: Revision;
  reviewed: z.infer<typeof Reviewed>;
  /** The staged controller's folder, which no published document may name. */
  controller: string;
  /** Throws unless the checkout is still pristine and at `harness`. Called just before publication. */
  revalidate(): Promise<void>;
}

export type Route =
  { name: "local" } | ({ name: "baseline" } & Audited) | ({ name: "candidate"; checkpoint: Checkpoint } & Audited);
