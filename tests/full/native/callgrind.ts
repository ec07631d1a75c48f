/**
 * Records every instruction that a process executes, and holds a report to that record.
 * A record can refute soundness but never prove it: it shows one workload, on valgrind's idea of the processor.
 */
import { readFileSync, realpathSync } from "node:fs";
import { basename } from "node:path";
import { suppresses } from "../../../lib/trace/vocabulary.ts";
import type { CommandOptions } from "../../support/assay.ts";
import { tempFolder } from "../../support/temp.ts";
import { codeSections, fromHex, outputOf, rangeAt, toHex } from "./binutils.ts";
import type { Verdicts } from "./verdicts.ts";

/** The virtual addresses of executed instructions, by the real path of their object. PLT stubs are left out. */
export type Execution = Map<string, Set<number>>;

/** Callgrind's name for whatever lies outside every `.text`. It gives those addresses as they were at run time. */
const NO_OBJECT = "???";

function addressesOf(execution: Execution, object: string): Set<number> {
  const addresses = execution.get(object) ?? new Set();
  execution.set(object, addresses);
  return addresses;
}

function parseProfile(profile: string): Execution {
  const execution: Execution = new Map();
  let addresses = new Set<number>();
  for (const [, object, address] of profile.matchAll(/^(?:ob=(.*)|0x(\w+) )/gm)) {
    if (object === undefined) addresses.add(fromHex(address));
    else addresses = addressesOf(execution, object);
  }
  return execution;
}

/** Finds the owners of addresses in `.init`, `.fini` and other sections, by the load biases in valgrind's log. */
async function placeOutsideText(execution: Execution, log: string): Promise<void> {
  const strays = execution.get(NO_OBJECT) ?? [];
  execution.delete(NO_OBJECT);
  const loads = [...log.matchAll(/Reading syms from (.*)\n.* svma 0x(\w+), avma 0x(\w+)/g)];
  if (loads.length === 0) throw new Error(`valgrind logged no load address:\n${log}`);
  for (const [, object = "", linked, loaded] of loads) {
    const bias = fromHex(loaded) - fromHex(linked);
    const sections = (await codeSections(object)).filter(({ name }) => !/^\.text$|^\.i?plt/.test(name));
    for (const address of strays) {
      if (rangeAt(sections, address - bias)) addressesOf(execution, object).add(address - bias);
    }
  }
}

/** Runs each command, which has to succeed, and merges what they executed. Children are not followed. */
export async function record(commands: readonly (readonly string[])[], options?: CommandOptions): Promise<Execution> {
  const merged: Execution = new Map();
  for (const command of commands) {
    using folder = tempFolder();
    const [profile, log] = [folder.join("profile"), folder.join("log")];
    const valgrind = ["valgrind", "--tool=callgrind", "-v", "-v", "--vgdb=no", "--child-silent-after-fork=yes"];
    const format = [
      "--dump-instr=yes",
      "--dump-line=no",
      "--compress-pos=no",
      "--compress-strings=no",
      "--skip-plt=no",
    ];
    await outputOf(
      [...valgrind, ...format, `--log-file=${log}`, `--callgrind-out-file=${profile}`, ...command],
      options,
    );
    const execution = parseProfile(readFileSync(profile, "utf8"));
    await placeOutsideText(execution, readFileSync(log, "utf8"));
    for (const [object, addresses] of execution) {
      if (basename(object).startsWith("vgpreload_")) continue;
      const all = addressesOf(merged, realpathSync(object));
      for (const address of addresses) all.add(address);
    }
  }
  return merged;
}

export interface Audit {
  /** Distinct instructions executed in the objects that were analysed. */
  instructions: number;
  /** Those of them that lie in no listed function, as padding that is fallen through does. */
  unlisted: string[];
  /** Functions that ran although the report lets a user skip them. */
  refuted: string[];
  /** Objects that ran and were not analysed. */
  unanalysed: string[];
}

export function audit(execution: Execution, verdicts: Verdicts): Audit {
  const unlisted: string[] = [];
  const refuted = new Set<string>();
  const unanalysed = [...execution.keys()].filter((object) => !verdicts.covers(object));
  let instructions = 0;
  for (const [object, addresses] of execution) {
    if (!verdicts.covers(object)) continue;
    instructions += addresses.size;
    for (const address of addresses) {
      const verdict = verdicts.at(object, address);
      if (!verdict) unlisted.push(`${basename(object)}:${toHex(address)}`);
      else if (suppresses(verdict.outcome))
        refuted.add(`${basename(object)}:${verdict.name} at ${toHex(verdict.start)}`);
    }
  }
  return { instructions, unlisted, refuted: [...refuted], unanalysed };
}
