/** Reads the small files from which a script works out its grants, before there is a sandbox or a schema. */
import { readFileSync } from "node:fs";
import { inspect, realPath } from "./paths.ts";

const MAX_BYTES = 16 * 2 ** 20;

/** Undefined when it cannot be read or parsed. The command meets the same fault in its sandbox, and reports it. */
export function peek<Value>(path: string, parse: (text: string) => Value): Value | undefined {
  const stats = inspect(realPath(path));
  if (!stats?.isFile() || stats.size > MAX_BYTES) return undefined;
  try {
    return parse(new TextDecoder().decode(readFileSync(path)));
  } catch {
    return undefined;
  }
}

/** A field of a value that no schema has checked. */
export function field(value: unknown, name: string): unknown {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>)[name] : undefined;
}

/** The strings of a value that should be one, or a list of them. */
export function strings(value: unknown): string[] {
  return [value].flat().filter((item): item is string => typeof item === "string" && item !== "");
}
