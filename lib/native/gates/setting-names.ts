/** What an object says about a setting's name: which constants are passed for it, and which it sets itself. */
import { GATE_FACTS } from "../../facts/gates.ts";
import { RangeKind } from "../layout/code-map.ts";
import type { Image } from "../references/image.ts";
import type { ReferenceRecord } from "../references/record.ts";
import { MAX_WRAPPING } from "./callees.ts";
import { type Names, textOf } from "./checks.ts";
import type { Findings } from "./findings.ts";
import { argumentOf, UNKNOWN, type Value } from "./values.ts";

const MAX_CALLERS = 64;

export class SettingNames implements Names {
  private own: Set<string> | undefined;

  constructor(
    private readonly image: Image,
    private readonly record: ReferenceRecord,
    private readonly run: (node: number) => Findings | undefined,
  ) {}

  textsOf(value: Value, isWide = false, depth = 0): string[] | undefined {
    const { code, file, firstRange } = this.image;
    const text = textOf(file, value, isWide);
    if (text !== undefined) return [text];
    const argument = depth < MAX_WRAPPING ? argumentOf(value) : undefined;
    const callers = argument ? this.record.arriving(firstRange + code.rangeAt(argument.entrance)) : [];
    if (!argument || callers.length === 0 || callers.length > MAX_CALLERS) return undefined;
    const texts: string[] = [];
    for (const { from, site } of callers) {
      const call = this.isCode(from) ? this.run(from)?.calls.get(site) : undefined;
      const passed = call?.callee.code?.address === argument.entrance ? call.values[argument.rank] : undefined;
      const each = passed && this.textsOf(passed, isWide, depth + 1);
      if (!each) return undefined;
      texts.push(...each);
    }
    return [...new Set(texts)].sort();
  }

  isSetByProgram(name: string): boolean {
    this.own ??= new Set(this.setNames());
    return this.own.has(name);
  }

  private setNames(): string[] {
    const { image } = this;
    const { code, data, firstRange, firstSlot } = image;
    const sets = (name = ""): boolean => GATE_FACTS.setsEnvironment.test(name);
    const users = (node: number): number[] => this.record.arriving(node).map(({ from }) => from);
    const callers = Array.from(data.addresses.keys())
      .filter((slot) => data.symbols[slot] !== 0 && sets(image.importAt(data.addresses[slot]!)))
      .flatMap((slot) => users(firstSlot + slot))
      .flatMap((node) => (code.kinds[node - firstRange] === RangeKind.stub ? users(node) : node));
    return [...new Set(callers)]
      .filter((node) => this.isCode(node))
      .slice(0, MAX_CALLERS)
      .flatMap((node) => [...(this.run(node)?.calls.values() ?? [])])
      .flatMap(({ callee, values }) => (sets(callee.name) && this.textsOf(values[0] ?? UNKNOWN)) || [])
      .map((text) => text.split("=")[0]!);
  }

  private isCode(node: number): boolean {
    return this.image.code.kinds[node - this.image.firstRange] !== undefined;
  }
}
