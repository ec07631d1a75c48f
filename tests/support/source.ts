/** Runs source reachability on files that are given as text, with the expectations written beside the code. */
import { expect } from "bun:test";
import { memoryView } from "../../lib/memory-view.ts";
import { reachSource } from "../../lib/reach/source.ts";

export function analyse(files, request = {}) {
  const bytes = new Map(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)]));
  const defaults = { sinks: [], all: true, libraryPath: [], entries: [], mode: "semantic", tags: [], environment: {} };
  return reachSource({ target: "/app", ...defaults, ...request }, memoryView("/app", bytes));
}

/** Each line that has `expect: OUTCOME` in a comment, with its file. */
export function expectationsIn(files) {
  return Object.entries(files).flatMap(([file, text]) =>
    text.split("\n").flatMap((content, at) => {
      const outcome = /(?:\/\/|#) expect: (\w+)/.exec(content)?.[1];
      return outcome ? [{ file, line: at + 1, outcome }] : [];
    }),
  );
}

/** Checks the first function of each such line. */
export async function expectOutcomes(files, request) {
  const report = await analyse(files, request);
  const expected = expectationsIn(files);
  const found = expected.map(({ file, line }) => {
    const outcome = report.functions.find((each) => each.file === file && each.line === line)?.outcome;
    return { file, line, outcome };
  });
  const show = ({ file, line, outcome }) => `${file}:${line} ${files[file].split("\n")[line - 1].trim()} => ${outcome}`;
  expect(expected.length).toBeGreaterThan(0);
  expect(found.map(show)).toEqual(expected.map(show));
  return report;
}
