/** Damaged source and manifests give a report or a clear error, and never clear a function that the program calls. */
import { expect, test } from "bun:test";
import fc from "fast-check";
import { damagedJson, damagedText, fuzz } from "../support/damage.ts";
import { analyse } from "../support/source.ts";
import { PROGRAMS as GO } from "./go/programs.ts";
import { PROGRAMS as JAVASCRIPT } from "./javascript/programs.ts";
import { PROGRAMS as PYTHON } from "./python/programs.ts";
import { APPS, outcomeOfHit } from "./samples.ts";

function damagedSamples(programs, ending: RegExp) {
  const files = Object.values(programs).flatMap((each) => Object.entries<string>(each));
  return fc.oneof(...files.flatMap(([name, text]) => (ending.test(name) ? damagedText(text) : [])));
}

test.each([
  ["middle.ts", APPS.javascript, damagedSamples(JAVASCRIPT, /\.[cm]?[jt]s$/)],
  ["app/middle.py", APPS.python, damagedSamples(PYTHON, /\.py$/)],
  [
    "middle/middle.go",
    APPS.go,
    damagedSamples(GO, /\.go$/).map((text) => text.replace(/^[\s\S]*?(?=^func |^type )/m, "")),
  ],
])("whatever follows the call in %s, what it calls is not cleared", (name, files, tails) => {
  const check = async (tail: string) =>
    expect(await outcomeOfHit({ ...files, [name]: files[name] + tail })).not.toBe("present_unreached");
  return fuzz(tails, check, 40);
});

const MANIFESTS = Object.values(APPS).flatMap((files) =>
  Object.keys(files).flatMap((name) => (/\.(?:[jt]s|py|go)$/.test(name) ? [] : [[name, files] as const])),
);

function isIllFormed(name: string, text: string): boolean {
  const parse = { json: Bun.JSONC.parse, toml: Bun.TOML.parse }[name.split(".").at(-1)];
  try {
    return parse?.(text) === null;
  } catch {
    return /^[[{]/.test(text);
  }
}

test.each(MANIFESTS)("a damaged %s", (name, files) => {
  const text = files[name];
  const inputs = name.endsWith(".json")
    ? fc.oneof(damagedText(text), damagedJson(JSON.parse(text)))
    : damagedText(text);
  async function check(damaged: string) {
    const outcome = await outcomeOfHit({ ...files, [name]: damaged });
    // What is still well formed describes another program, of which the outcome may be true.
    if (isIllFormed(name, damaged)) expect(outcome).not.toBe("present_unreached");
  }
  return fuzz(inputs, check, 12);
});

test("damaged build constraints", () =>
  fuzz(
    damagedText("//go:build (linux && !cgo) || go1.18\n// +build linux,!cgo go1.18\n\n"),
    (head) => analyse({ ...APPS.go, "middle/other_linux.go": `${head}\npackage middle\n` }, { tags: ["linux"] }),
    20,
  ));
