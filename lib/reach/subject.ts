/**
 * What triage needs of a target, whatever its kind: which packages it holds, and whether their code can run in it.
 * A subject analyses its target once, so that an answer is a look-up. Triage asks each question only once.
 */
import type { Digest } from "../evidence/digest.ts";
import type { Entry } from "../trace/trace.ts";
import type { Reason } from "../trace/vocabulary.ts";
import type { SinkResult } from "./documents.ts";
import type { ReachRequest, SourceRequest } from "./request.ts";

/** All that the command line says about a target. Each kind takes what applies to it. */
export type SubjectRequest = Omit<ReachRequest, "sinks" | "all"> & Pick<SourceRequest, "mode" | "tags" | "environment">;

/** The target, as a VEX statement names it. */
export interface Product {
  kind: "program" | "source" | "root" | "image";
  /** For people. No path of this machine. */
  name: string;
  /** Equal to `digests.target` in each of the subject's traces, or nothing is cleared. */
  digest: Digest;
  /** IRIs by which scanners know it, such as an image's `pkg:oci` purl. By default a `pkg:generic` purl is made. */
  ids?: string[];
}

/** One version of one package. Copies of it in several places are one package, whose answers cover them all. */
export interface InstalledPackage {
  /** As OSV names it, with a distribution's release where that is known: `npm`, `Go`, `Debian:12`, `Alpine:v3.20`. */
  ecosystem: string;
  /** A distribution's binary package, or a Go module. Go's standard library is `stdlib`. */
  name: string;
  /** Empty when it is not known. */
  version: string;
  /** With its version. */
  purl: string;
  /** What a distribution built it from, and writes its advisories about. */
  source?: { name: string; version: string };
  /** Only installed on the same machine: it is answered for when a scanner reports it, but no feed is searched for it. */
  isBeside?: boolean;
}

export interface NamedFunction {
  /** As it was written: `inflate`, `Tokenizer.Next`, `smallvec::SmallVec::grow`. With `importPath`, `*` is all. */
  name: string;
  /** The Go package that declares it. */
  importPath?: string;
  /** `advisory` only if a feed's record names it and that record's ranges hold the installed version. */
  namedBy: "advisory" | "user";
}

/** Results are made by `toResult`. Their `sink` is for people, and says what was asked; for `*` it ends in `:*`. */
export interface Subject {
  product: Product;
  entries: Entry[];
  blindSpots: Reason[];
  /** Whatever is asked about is one of these very objects. */
  packages: InstalledPackage[];
  /** Why `packages` may be incomplete, such as a package database of an unsupported kind. */
  unlisted: Reason[];
  /**
   * For an advisory that names no function. `present_unreached` only if nothing of the package is ever loaded, imported,
   * run or read. A package that is in use is `reachable` or `conditionally_reachable`, with a path where there is one;
   * triage reports both as undecided, since the flaw may lie anywhere in it. One whose code never runs, but which holds
   * scripts or data that may be read, has only the reason `not-only-libraries`.
   */
  answerPackage(installed: InstalledPackage): SinkResult;
  /**
   * Looks in that package's own files. A name that is not found there is `no_analysis` with the reason `not-located`:
   * triage then tries the other packages of the same source, since only one of them may hold the function.
   */
  answerFunction(installed: InstalledPackage, named: NamedFunction): SinkResult;
}
