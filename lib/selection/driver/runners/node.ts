/**
 * `node --test`, which runs each file in a process of its own, read through a reporter of ours.
 * Node has no listing, so its default patterns are repeated here. A file that exits 0 early passes, as Node has it.
 */
import semver from "semver";
import { z } from "zod";
import { type Ended, inCheckout, jsonLines, type Runner, testFile } from "./runner.ts";

const REPORTER = "node-reporter.mjs";

/** A file ends as a top-level test that is named after it. */
const REPORTER_SOURCE = `import { resolve } from "node:path";
import { inspect } from "node:util";

export default async function* report(events) {
  for await (const { type, data } of events) {
    let event;
    if (type === "test:complete" && data.nesting === 0 && resolve(data.name) === data.file) {
      const { passed, duration_ms, error } = data.details;
      event = { file: data.file, passed, elapsedMs: duration_ms, signal: error?.signal ?? null };
    } else if (type === "test:fail" && !data.todo) {
      event = { output: "FAIL " + data.name + "\\n" + inspect(data.details.error.cause ?? data.details.error) + "\\n" };
    } else if (type === "test:stdout" || type === "test:stderr") {
      event = { output: data.message };
    }
    if (event) yield JSON.stringify(event) + "\\n";
  }
}
`;

const FileEnding = z.object({
  file: z.string(),
  passed: z.boolean(),
  elapsedMs: z.number().nonnegative(),
  signal: z.string().nullable(),
});

const TEST_NAME = /(^|\/)(test\/.+|test|test-[^/]+|[^/]+[._-]test)\.[cm]?[jt]s$/;
const STRIPS_TYPES = "^22.18.0 || >=23.6.0";
/** Since then, files are found by globs, which pass over hidden names. */
const USES_GLOBS = ">=21.0.0";

export const node: Runner = {
  language: "js",
  helpers: { [REPORTER]: REPORTER_SOURCE },

  async list({ files, version, profile }) {
    const said = (flag: RegExp): boolean => profile.arguments.some((each) => flag.test(each));
    const runsTypeScript =
      said(/^--experimental-(strip|transform)-types$/) ||
      (semver.satisfies(version, STRIPS_TYPES) && !said(/^--no-(experimental-)?strip-types$/));
    const seesHidden = !semver.satisfies(version, USES_GLOBS);
    return files()
      .filter((path) => TEST_NAME.test(path) && (runsTypeScript || path.endsWith("js")))
      .filter((path) => seesHidden || !/(^|\/)\./.test(path))
      .map(testFile);
  },

  command: ({ profile, helpers }, units = []) => [
    "--test",
    `--test-reporter=${helpers}/${REPORTER}`,
    ...profile.arguments,
    ...units,
  ],

  canName: (unit) => !/[*?[\]{}()!\\]/.test(unit),

  read({ stdout }, checkout) {
    const ended = new Map<string, Ended>();
    for (const { file, passed, elapsedMs, signal } of jsonLines(FileEnding, stdout)) {
      const ending: Ended =
        signal === "SIGKILL"
          ? { result: "invalid", elapsedMs, why: "was killed" }
          : { result: passed ? "passed" : "failed", elapsedMs };
      // A test may share its file's name. The file's own ending comes last.
      ended.set(inCheckout(checkout, file), ending);
    }
    return ended;
  },

  transcript: (stdout) => [...jsonLines(z.object({ output: z.string() }), stdout)].map(({ output }) => output).join(""),
};
