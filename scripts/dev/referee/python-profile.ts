/** Compares a listing of Python functions with what `python-profile.py` wrote. */
import { resolve } from "node:path";
import type { SourceFunction } from "../../../lib/reach/documents.ts";
import { ANONYMOUS } from "../../../lib/source/sinks.ts";
import type { Observed } from "./tally.ts";

/**
 * Python gives a decorated function the line of its first decorator, so a function is the first of its name from that
 * line on. All the lambdas of one line count as having run.
 */
export function observe(
  target: string,
  functions: readonly SourceFunction[],
  profile: string,
): (Observed & { isLoaded: boolean })[] {
  const byFile = Map.groupBy(functions, ({ file }) => resolve(target, file));
  const [ran, paths] = [new Set<SourceFunction>(), new Set<string>()];
  for (const record of profile.split("\n").filter(Boolean)) {
    const [path, line, name] = JSON.parse(record) as [string, number, string];
    const isLambda = name === "<lambda>";
    const named = (byFile.get(path) ?? []).filter(
      (each) => each.line >= line && `.${each.name}`.endsWith(`.${isLambda ? ANONYMOUS : name}`),
    );
    for (const each of isLambda ? named.filter((lambda) => lambda.line === line) : named.slice(0, 1)) ran.add(each);
    paths.add(path);
  }
  return functions.map((each) => ({ ...each, ran: ran.has(each), isLoaded: paths.has(resolve(target, each.file)) }));
}
