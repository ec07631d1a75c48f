/**
 * `bun test`, read through its JUnit report. Bun has no listing, so its default patterns are repeated here, with the
 * root and the ignored paths that it is configured with. Without `--isolate`, files share state that no plan sees.
 */
import picomatch from "picomatch";
import { z } from "zod";
import { type Ended, inCheckout, type Runner, testFile } from "./runner.ts";

const TEST_NAME = /[._](test|spec)\.([jt]sx?|[cm][jt]s)$/i;
const IGNORE_FLAG = "--path-ignore-patterns";

const oneOrMore = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => (value === undefined ? [] : [value].flat()), z.array(item));

const Configuration = z.object({
  test: z
    .object({ root: z.string().default("."), pathIgnorePatterns: oneOrMore(z.string()) })
    .prefault({ pathIgnorePatterns: [] }),
});

const Suite = z.object({ "@file": z.string(), "@failures": z.coerce.number(), "@time": z.coerce.number().min(0) });
const Report = z.object({ testsuites: z.object({ testsuite: oneOrMore(Suite) }) });

/** None, when the report is missing or cut short. */
function suitesIn(report: string): z.infer<typeof Suite>[] {
  try {
    return Report.parse(Bun.XML.parse(report)).testsuites.testsuite;
  } catch {
    return [];
  }
}

export const bun: Runner = {
  language: "js",

  async list({ files, text, profile: { arguments: args }, checkout }) {
    const { test } = Configuration.parse(Bun.TOML.parse(text("bunfig.toml") ?? ""));
    const given = args.flatMap((each, at) => {
      if (each.startsWith(`${IGNORE_FLAG}=`)) return [each.slice(`${IGNORE_FLAG}=`.length)];
      return args[at - 1] === IGNORE_FLAG ? [each] : [];
    });
    const patterns = (given.length > 0 ? given : test.pathIgnorePatterns).flatMap((each) => [each, `${each}/**`]);
    const isIgnored = picomatch(patterns, { dot: true });
    const root = inCheckout(checkout, test.root);
    return files()
      .filter((path) => TEST_NAME.test(path) && !/(^|\/)\.[^/]*\//.test(path))
      .filter((path) => (root === "" || path.startsWith(`${root}/`)) && !isIgnored(path))
      .map(testFile);
  },

  command: ({ profile, report }, units = []) => [
    "test",
    ...profile.arguments,
    "--reporter=junit",
    `--reporter-outfile=${report}`,
    // Without the dot it would be a filter.
    ...units.map((unit) => `./${unit}`),
  ],

  read: ({ report }, checkout) =>
    new Map(
      suitesIn(report).map((suite): [string, Ended] => [
        inCheckout(checkout, suite["@file"]),
        { result: suite["@failures"] > 0 ? "failed" : "passed", elapsedMs: Math.round(suite["@time"] * 1000) },
      ]),
    ),
};
