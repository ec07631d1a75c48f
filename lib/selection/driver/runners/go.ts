/**
 * `go test -json` in the root module. The exit status is not enough: each package and each started test must end.
 * A test can forge these events by printing them, so they show accidents and not malice.
 */
import { z } from "zod";
import type { Profile } from "../profile.ts";
import { type Ended, inCheckout, jsonLines, type Runner } from "./runner.ts";

const Event = z.object({
  Action: z.string(),
  Package: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().optional(),
  Elapsed: z.number().nonnegative().optional(),
  FailedBuild: z.string().optional(),
});
type Event = z.infer<typeof Event>;

const ENDINGS = ["pass", "fail", "skip"];
const LISTING = "{{.ImportPath}}\t{{if or .TestGoFiles .XTestGoFiles}}tested{{end}}\t{{.Dir}}";

/** The profile's flags that decide which files belong to a package. */
export function buildFlags({ arguments: args }: Profile): string[] {
  return args.filter(
    (flag, at) => /^--?(race|msan|asan|tags|mod)(=|$)/.test(flag) || /^--?(tags|mod)$/.test(args[at - 1] ?? ""),
  );
}

/** Undefined when the package itself never ended. */
function classify(events: readonly Event[]): Ended | undefined {
  const [ending, ...further] = events.filter(({ Test, Action }) => Test === undefined && ENDINGS.includes(Action));
  if (!ending) return undefined;
  const elapsedMs = Math.round((ending.Elapsed ?? 0) * 1000);
  const invalid = (why: string): Ended => ({ result: "invalid", elapsedMs, why });
  if (further.length > 0) return invalid("ended more than once");
  if (ending.FailedBuild !== undefined) return { result: "build-failed", elapsedMs };
  if (ending.Action === "skip") return { result: "no-tests", elapsedMs };

  const running = new Set<string>();
  for (const { Test, Action } of events) {
    if (Test !== undefined && Action === "run") running.add(Test);
    if (Test !== undefined && ENDINGS.includes(Action)) running.delete(Test);
  }
  const said = (line: string): boolean => events.some(({ Output }) => Output?.endsWith(`${line}\n`));
  const hasFailedTest = events.some(({ Test, Action }) => Test !== undefined && Action === "fail");
  if (ending.Action === "fail") {
    // The go command has the last word on a killed binary, just before the package's own line.
    const last = events.filter(({ Output }) => Output !== undefined).at(-2)?.Output;
    if (last?.endsWith("signal: killed\n")) return invalid("was killed");
    return { result: running.size > 0 ? "truncated" : "failed", elapsedMs };
  }
  if (hasFailedTest) return invalid("passed although one of its tests failed");
  if (running.size > 0) return invalid("passed although one of its tests never ended");
  // A package of benchmarks alone says so, which a TestMain that left early does not.
  const isExplained = events.some(({ Action }) => Action === "run") || said("testing: warning: no tests to run");
  return isExplained ? { result: "passed", elapsedMs } : invalid("passed without running its tests");
}

export const go: Runner = {
  language: "go",

  async list({ ask, profile, checkout }) {
    const lines = (await ask(["list", "-e", "-find", ...buildFlags(profile), "-f", LISTING, "./..."])).split("\n");
    return lines.filter(Boolean).map((line) => {
      const [id = "", tested, ...folder] = line.split("\t");
      const path = inCheckout(checkout, folder.join("\t"));
      return { unit: path === "" ? "." : `./${path}`, id, tested: tested === "tested" };
    });
  },

  command({ profile: { arguments: args } }, units = ["./..."]) {
    // Without a count, go would repeat a cached result.
    const count = args.some((flag) => /^--?count(=|$)/.test(flag)) ? [] : ["-count=1"];
    return ["test", "-json", ...count, ...args, ...units];
  },

  read({ stdout }) {
    const ended = new Map<string, Ended>();
    for (const [id, events] of Map.groupBy(jsonLines(Event, stdout), ({ Package }) => Package)) {
      const ending = classify(events);
      if (id !== undefined && ending) ended.set(id, ending);
    }
    return ended;
  },

  transcript(stdout) {
    const events = [...jsonLines(Event, stdout)];
    const key = ({ Package, Test }: Event): string => `${Package} ${Test}`;
    const quiet = new Set(events.filter(({ Test, Action }) => Test && /^(pass|skip)$/.test(Action)).map(key));
    return events.map((event) => (quiet.has(key(event)) ? "" : (event.Output ?? ""))).join("");
  },
};
