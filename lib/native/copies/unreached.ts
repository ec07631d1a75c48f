/**
 * The answer for a sink none of whose known code is live. An address asks about those bytes. A name or a line asks
 * about source, which may also live on inlined: that needs every copy accounted for, or an assumption.
 */
import type { Answer } from "../../graph/answer.ts";
import { hex } from "../../reader.ts";
import type { Assumption, Reason } from "../../trace/vocabulary.ts";
import type { Described } from "../names/described.ts";
import { type Holding, type Located, placesOf } from "../names/locate.ts";
import type { ReferenceGraph } from "../references/graph.ts";
import { type Account, Accountant } from "./accounting.ts";

const SHOWN_PLACES = 8;
/** Headers that are installed, which the system's own libraries may have been built with. */
const INSTALLED_HEADER = /\/include\//;

const NO_INLINED_COPIES: Assumption = {
  code: "no-inlined-copies",
  message: "The function was not inlined into live code, and has no copy that the symbol tables leave unnamed.",
};

const DEBUG_INFORMATION: Assumption = {
  code: "debug-information",
  message:
    "The sink means the function that the debug information describes, and that information lists each of its copies. " +
    "A call that was optimised to nothing, or wholly into its caller's instructions, leaves no record.",
};

export class Unreached {
  private readonly accountants = new Map<Described, Accountant>();

  constructor(
    private readonly graph: ReferenceGraph,
    private readonly assumptions: Assumption[],
    private readonly assumeNoInlinedCopies: boolean,
  ) {}

  /** `isNarrowed` if the sink was asked of certain objects, and not of the whole process. */
  explain(located: Located, isNarrowed: boolean): Exclude<Answer, { outcome: "reachable" }> {
    const { kind, holdings } = located;
    if (this.graph.hiddenCode) return { outcome: "conditionally_reachable", reasons: [this.graph.hiddenCode] };
    const where = list(holdings);
    const reasons = [{ code: "no-live-reference", message: `no live code or data refers to ${where}` }];
    if (kind === "address") return { outcome: "present_unreached", reasons, assumptions: this.assumptions };

    const own = new Set<Assumption>();
    let mayLinger = false;
    for (const holding of holdings) {
      const account = this.account(holding, located, isNarrowed);
      if (account.gap !== undefined && !this.mayAssume(holding, account))
        return { outcome: "conditionally_reachable", reasons: [doubt(holding, where, account.gap)] };
      own.add(account.gap === undefined ? DEBUG_INFORMATION : NO_INLINED_COPIES);
      mayLinger ||= account.mayLinger ?? false;
    }
    const assumptions = [...this.assumptions, ...own];
    if (where !== "") return { outcome: "present_unreached", reasons, assumptions };
    const objects = holdings.map(({ object }) => object.image.name).join(", ");
    const message = `the debug information of ${objects} defines it, and ${mayLinger ? "no live code" : "no code"} was made from it`;
    return {
      outcome: mayLinger ? "present_unreached" : "absent",
      reasons: [{ code: "no-code", message }],
      assumptions,
    };
  }

  /** The gap is empty for an object that simply has no debug information. */
  private account(holding: Holding, { kind, scope }: Located, isNarrowed: boolean): Account {
    const { object, definitions } = holding;
    const { value, failure } = this.consult(object, (accountant) => accountant.account(holding));
    if (failure) return { gap: failure.code === "no-debug-information" ? "" : failure.message };
    // Another copy of a line's function may have lost that line's instructions to its neighbours.
    const copies =
      kind === "line"
        ? object.consult((all) => definitions.flatMap((each) => placesOf(object.image, all, each))).value
        : [];
    if (
      copies?.some(({ image, range }) => this.graph.solver.strengthOf(image.firstRange + range) !== undefined) ??
      true
    )
      return { gap: "its function is live elsewhere, where no code is recorded for this line", isHint: true };
    return { ...value, gap: value.gap ?? this.elsewhere(object, value.headers ?? [], scope, isNarrowed) };
  }

  /** Why another object may hold a function that a header defines. */
  private elsewhere(
    holder: Described,
    headers: string[],
    scope: readonly Described[],
    isNarrowed: boolean,
  ): string | undefined {
    if (headers.length === 0) return undefined;
    const { process } = this.graph;
    const { boundary, objects } = process;
    const mayBeInSystem =
      process.isSystemLibrary(holder.image.name) || headers.some((path) => INSTALLED_HEADER.test(path));
    const isOpaque = (other: Described): boolean => {
      const { value, failure } = this.consult(other, (accountant) => accountant.unexplained());
      return (failure ?? value) !== undefined;
    };
    const name =
      scope.find((other) => (mayBeInSystem || !process.isSystemLibrary(other.image.name)) && isOpaque(other))?.image
        .name ??
      (!isNarrowed &&
      ((mayBeInSystem && boundary.size > 0) || objects.some(({ unavailable }) => unavailable.length > 0))
        ? "a library that was not analysed"
        : undefined);
    return (
      name &&
      `a header defines it, and no debug information rules out a copy in ${name}, which OBJECT:NAME would leave out`
    );
  }

  private mayAssume({ object, places }: Holding, { isHint }: Account): boolean {
    if (this.assumeNoInlinedCopies) return places.some(({ copy }) => !copy?.host);
    return !isHint && !object.image.loaded.linkable.isProgram && places.some(({ exported }) => exported);
  }

  private consult<Value>(object: Described, use: (accountant: Accountant) => Value) {
    return object.consult((catalogue) =>
      use(this.accountants.getOrInsertComputed(object, () => new Accountant(object, catalogue, this.graph.solver))),
    );
  }
}

function list(holdings: Holding[]): string {
  const all = holdings.flatMap(({ places }) =>
    places.map(({ image, range }) => `${image.name}:${hex(image.code.starts[range]!)}`),
  );
  const distinct = [...new Set(all)];
  const more = distinct.length > SHOWN_PLACES ? ` and ${distinct.length - SHOWN_PLACES} more` : "";
  return distinct.slice(0, SHOWN_PLACES).join(", ") + more;
}

function doubt({ places }: Holding, where: string, gap: string): Reason {
  const known = where === "" ? "no code is recorded for it" : `nothing refers to the copy at ${where}`;
  const next = places.some(({ copy }) => !copy?.host) ? "; ask by address, or pass --assume no-inlined-copies" : "";
  return {
    code: "may-be-inlined",
    message: `${known}, but the function may be inlined into live code${gap && `: ${gap}`}${next}`,
  };
}
