/** Jest and Vitest, from the checkout's `node_modules`. Each lists its own files, and both write Jest's JSON report. */
import { z } from "zod";
import { type Ended, inCheckout, jsonOf, type Runner, testFile } from "./runner.ts";

const JEST = "node_modules/jest/bin/jest.js";
const VITEST = "node_modules/vitest/vitest.mjs";

const Report = z.object({
  testResults: z.array(z.object({ name: z.string(), status: z.string(), startTime: z.number(), endTime: z.number() })),
});

/** A file that several projects run fails if it fails in any. */
const read: Runner["read"] = ({ report }, checkout) => {
  const ended = new Map<string, Ended>();
  for (const { name, status, startTime, endTime } of jsonOf(Report, report)?.testResults ?? []) {
    const id = inCheckout(checkout, name);
    const earlier = ended.get(id);
    const result = status === "failed" || earlier?.result === "failed" ? "failed" : "passed";
    ended.set(id, { result, elapsedMs: (earlier?.elapsedMs ?? 0) + Math.max(0, endTime - startTime) });
  }
  return ended;
};

/** Configuration may print too, so the listing is the last array that starts a line. */
function listed<Item extends z.ZodType<string>>(item: Item, output: string, checkout: string) {
  const paths = z.array(item).parse(JSON.parse(output.slice(`\n${output}`.lastIndexOf("\n["))));
  return [...new Set(paths.map((path) => inCheckout(checkout, path)))].sort().map(testFile);
}

export const jest: Runner = {
  language: "js",
  list: async ({ ask, profile, checkout }) =>
    listed(z.string(), await ask([JEST, ...profile.arguments, "--listTests", "--json"]), checkout),
  command: ({ profile, report }, units) => [
    JEST,
    ...profile.arguments,
    "--ci",
    "--json",
    `--outputFile=${report}`,
    ...(units ? ["--runTestsByPath", ...units] : []),
  ],
  read,
};

const VitestFile = z.object({ file: z.string() }).transform(({ file }) => file);

export const vitest: Runner = {
  language: "js",
  list: async ({ ask, profile, checkout }) =>
    listed(VitestFile, await ask([VITEST, "list", ...profile.arguments, "--filesOnly", "--json"]), checkout),
  command: ({ profile, report, checkout }, units = []) => [
    VITEST,
    "run",
    ...profile.arguments,
    "--reporter=default",
    "--reporter=json",
    `--outputFile.json=${report}`,
    // A filter matches any path that holds it.
    ...units.map((unit) => `${checkout}/${unit}`),
  ],
  read,
};
