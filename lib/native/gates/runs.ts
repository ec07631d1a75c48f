/** Makes and remembers the runs of a process's functions, and follows calls into small ones. */
import type { ReferenceGraph } from "../references/graph.ts";
import type { Image } from "../references/image.ts";
import type { ReferenceRecord } from "../references/record.ts";
import { Bodies, type Body } from "./body.ts";
import { type Callee, Callees, type DeclaredChecks, MAX_WRAPPING } from "./callees.ts";
import type { Return } from "./calls.ts";
import type { Findings } from "./findings.ts";
import { Globals } from "./globals.ts";
import { standIn, writesOf } from "./lending.ts";
import { type Mode, OPEN } from "./mode.ts";
import { constantOf } from "./numbers.ts";
import { type Activation, run } from "./run.ts";
import { SettingNames } from "./setting-names.ts";
import { frameOffset, UNKNOWN, type Value } from "./values.ts";

/** In bytes: a function that is followed because it uses a check, and one that is followed whatever it does. */
const MAX_WRAPPER = 2048;
const MAX_TRIFLE = 160;

function keyOf(value: Value): string {
  if (value === UNKNOWN) return "";
  const { known, bits, spans } = value.number;
  return `${known} ${bits} ${spans} ${JSON.stringify([value.meaning, value.source])}`;
}

export class Runs {
  readonly bodies: Bodies;
  readonly callees: Callees;
  private readonly globals: Globals;
  private readonly made = new Map<Body, Map<string, Findings>>();
  private readonly names = new Map<Image, SettingNames>();

  constructor(
    graph: ReferenceGraph,
    private readonly record: ReferenceRecord,
    declared: DeclaredChecks,
  ) {
    this.bodies = new Bodies(graph, record);
    this.callees = new Callees(graph, record, declared, this.bodies);
    this.globals = new Globals(graph, this.bodies, this.callees, (body, mode, activation) =>
      this.of(body, mode, activation),
    );
  }

  /** Undefined if the function could not be followed everywhere. */
  of(body: Body, mode: Mode, activation?: Activation, depth = 0): Findings | undefined {
    const { image } = body;
    const key = `${JSON.stringify(mode)} ${depth} ${activation?.address} ${activation?.values.map(keyOf)}`;
    const findings = this.made
      .getOrInsertComputed(body, () => new Map())
      .getOrInsertComputed(key, () =>
        run(
          body,
          mode,
          {
            calleeOf: (target) => this.callees.of(image, target),
            descend: (callee, values, isWatched) => this.descend(body, mode, callee, values, isWatched, depth + 1),
            names: this.namesIn(image),
            readGlobal: (address, size) => this.globals.valueOf(image, address, size, mode),
          },
          activation,
        ),
      );
    return findings.isComplete ? findings : undefined;
  }

  private namesIn(image: Image): SettingNames {
    const open = (node: number): Findings | undefined => {
      const body = this.bodies.of(node);
      return body && this.of(body, OPEN);
    };
    return this.names.getOrInsertComputed(image, () => new SettingNames(image, this.record, open));
  }

  private descend(
    caller: Body,
    mode: Mode,
    callee: Callee,
    values: Value[],
    isWatched: boolean,
    depth: number,
  ): Return | undefined {
    if (!callee.code || depth > MAX_WRAPPING || (mode.isProof && callee.isImport)) return undefined;
    const { image, address } = callee.code;
    const range = image.code.rangeAt(address);
    if (range < 0) return undefined;
    const node = image.firstRange + range;
    const size = image.code.ends[range]! - address;
    const distance = mode.isProof || size > MAX_WRAPPER ? undefined : this.callees.nearChecks(image).get(node);
    const isWrapper = distance !== undefined && distance + depth <= MAX_WRAPPING + 1;
    const body = size <= (isWatched ? MAX_WRAPPER : MAX_TRIFLE) || isWrapper ? this.bodies.of(node) : undefined;
    if (!body?.instructions.has(address) || body.instructions.size > MAX_WRAPPER) return undefined;

    // An address means nothing in another object, nor a slot in another frame.
    const carried = ({ number, meaning, source }: Value): Value => {
      const isKept = meaning?.is === "hash" || (meaning?.is === "address" && image === caller.image);
      const tells = isKept || source || constantOf(number, 1) !== undefined;
      return tells ? { number, meaning: isKept ? meaning : undefined, source } : UNKNOWN;
    };
    const { forced: _, ...inner } = mode;
    // Most calls share one run, which knows none of their arguments.
    const needsValues = isWrapper || (mode.isProof && depth === 1) || values.some((each) => each.source);
    const lends = isWatched || isWrapper;
    const passed = (value: Value, rank: number): Value =>
      lends && frameOffset(value) !== undefined ? standIn(rank) : needsValues ? carried(value) : UNKNOWN;
    const findings = this.of(body, inner, { address, values: needsValues || lends ? values.map(passed) : [] }, depth);
    if (!findings) return undefined;
    const refused = findings.refusals.values().find(({ source }) => source)?.source;
    const source = refused ?? findings.sources.values().next().value ?? values.find((each) => each.source)?.source;
    const value = findings.result && carried({ ...findings.result, source });
    return { value, source, writes: writesOf(findings, values, source) };
  }
}
