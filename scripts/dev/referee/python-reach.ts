/** For the Python referees: runs `assay reach --all` from source, and matches its functions with a profile's. */
import { join, resolve } from "node:path";
import type { SourceFunction, SourceReport } from "../../../lib/reach/documents.ts";
import { ANONYMOUS } from "../../../lib/source/sinks.ts";

export type Listed = SourceFunction;

export async function reachAll(
  target: string,
  flags: readonly string[],
): Promise<SourceReport & { functions: Listed[] }> {
  const command = [
    process.execPath,
    join(import.meta.dir, "../../assay.ts"),
    "reach",
    target,
    "--all",
    "--format",
    "json",
    ...flags,
  ];
  return JSON.parse(await new Response(Bun.spawn(command, { stderr: "inherit" }).stdout).text());
}

/**
 * Reads what `python-profile.py` wrote. Python gives a decorated function the line of its first decorator, so a
 * function is the first of its name from that line on. All the lambdas of one line count as having run.
 */
export function functionsThatRan(
  profile: string,
  target: string,
  functions: readonly Listed[],
): { ran: Set<Listed>; loaded: Set<Listed> } {
  const byFile = Map.groupBy(functions, ({ file }) => resolve(target, file));
  const [ran, paths] = [new Set<Listed>(), new Set<string>()];
  for (const record of profile.split("\n").filter(Boolean)) {
    const [path, line, name] = JSON.parse(record) as [string, number, string];
    const isLambda = name === "<lambda>";
    const named = (byFile.get(path) ?? []).filter(
      (each) => each.line >= line && `.${each.name}`.endsWith(`.${isLambda ? ANONYMOUS : name}`),
    );
    for (const each of isLambda ? named.filter((lambda) => lambda.line === line) : named.slice(0, 1)) ran.add(each);
    paths.add(path);
  }
  return { ran, loaded: new Set([...paths].flatMap((path) => byFile.get(path) ?? [])) };
}
