/** The packages of an image's application, and those that its Go programs are built from. One that is never started runs none. */
import { posix } from "node:path";
import { AssayError } from "../../error.ts";
import type { Contents } from "../../image/contents.ts";
import { isGo } from "../../native/go/build-info.ts";
import type { ReachTrace } from "../../trace/trace.ts";
import { type Reason, suppresses } from "../../trace/vocabulary.ts";
import type { SinkResult } from "../documents.ts";
import type { InstalledPackage, NamedFunction, Subject, SubjectRequest } from "../subject.ts";
import { toResult, weakest } from "../verdict.ts";
import type { Application } from "./application.ts";
import { openGo } from "./go.ts";
import { objectIn, type Usage, unknownLoads } from "./installed.ts";

/** A Go program holds its whole runtime. */
const MIN_BYTES = 500_000;

interface Copy {
  /** Undefined for the application. */
  path: string | undefined;
  subject: Subject;
  own: InstalledPackage;
}

export class EmbeddedPackages {
  readonly packages: InstalledPackage[];
  readonly unlisted: Reason[] = [];
  private readonly copies: Map<string, Copy[]>;
  /** Why something other than its own interpreter could load the application's packages. */
  private readonly otherLoaders: Reason[];

  constructor(
    request: SubjectRequest,
    contents: Contents,
    application: Application,
    private readonly usage: Usage,
    private readonly digests: ReachTrace["digests"],
  ) {
    const copies = contents.entries.flatMap(({ path, kind }): Copy[] => {
      const elf = kind === "file" ? objectIn(contents.files, path, MIN_BYTES) : undefined;
      try {
        const subject =
          elf &&
          isGo(elf.file) &&
          openGo({ ...request, target: path, root: "/", entries: [], libraryPath: [] }, contents.files);
        if (subject) this.unlisted.push(...subject.unlisted);
        return subject ? subject.packages.map((own) => ({ path, subject, own })) : [];
      } catch (error) {
        if (!(error instanceof AssayError)) throw error;
        this.unlisted.push({ code: "unlisted-go-modules", message: error.message });
        return [];
      }
    });
    const { subject, unlisted } = application;
    this.unlisted.push(...unlisted);
    if (subject) copies.push(...subject.packages.map((own) => ({ path: undefined, subject, own })));
    const isInterpreter = ({ code }: Reason): boolean => code === "interpreter";
    const interpreters = new Set(
      usage.runs.filter((run) => unknownLoads(run).some(isInterpreter)).map(({ name }) => name),
    );
    this.otherLoaders = usage.unknowns.filter((reason) => !isInterpreter(reason) || interpreters.size > 1);
    this.copies = Map.groupBy(copies, ({ own }) => own.purl);
    this.packages = Array.from(this.copies.values(), ([first]) => (first as Copy).own);
  }

  answer(installed: InstalledPackage, named?: NamedFunction): SinkResult {
    const results = (this.copies.get(installed.purl) ?? []).map((copy) => this.inProgram(copy, named));
    return weakest(results) as SinkResult;
  }

  private inProgram({ path, subject, own }: Copy, named: NamedFunction | undefined): SinkResult {
    const { usage, digests } = this;
    const isStarted =
      path === undefined ||
      usage.used.has(path) ||
      usage.runs.some(({ loaded, modules }) => loaded.has(path) || modules.has(path));
    const sink = named ? `${named.importPath ?? own.name}:${named.name}` : `${own.name}:*`;
    if (!isStarted && usage.unknowns.length === 0) {
      const reasons = [{ code: "never-started", message: `${posix.basename(path)} is never started` }];
      return toResult(sink, { outcome: "present_unreached", reasons, assumptions: usage.assumptions }, digests);
    }
    const { trace, ...result } = named ? subject.answerFunction(own, named) : subject.answerPackage(own);
    if (path === undefined && suppresses(result.outcome) && this.otherLoaders.length > 0)
      return toResult(sink, { outcome: "conditionally_reachable", reasons: this.otherLoaders }, digests);
    // What cannot run in a Go program cannot, whoever starts that.
    if (suppresses(result.outcome))
      return {
        ...result,
        trace: { ...trace, assumptions: [...usage.assumptions, ...usage.restate(trace.assumptions ?? [])], digests },
      };
    if (isStarted) return { ...result, trace: { ...trace, digests } };
    return toResult(sink, { outcome: "conditionally_reachable", reasons: usage.unknowns }, digests);
  }
}
