/** The files through which a step talks to GitHub's runner: its outputs, later steps' variables, and its summary. */
import { digestBytes } from "../evidence/digest.ts";
import type { Host } from "../host/host.ts";

export type CommandFile = "GITHUB_OUTPUT" | "GITHUB_ENV" | "GITHUB_STEP_SUMMARY";

/** Does nothing away from a runner, where the variable is not set. */
export function append({ env, files }: Host, file: CommandFile, text: string): void {
  const path = env(file);
  if (!path) return;
  const earlier = files.kind(path) ? [files.read(path)] : [];
  files.write(path, Buffer.concat([...earlier, Buffer.from(text)]));
}

/** A value of several lines is fenced by its own digest, which it cannot contain, so it can set no other name. */
function assignment([name, value]: [string, string]): string {
  if (!/[\r\n]/.test(value)) return `${name}=${value}\n`;
  const fence = digestBytes(Buffer.from(value));
  return `${name}<<${fence}\n${value}\n${fence}\n`;
}

export function assign(host: Host, file: "GITHUB_OUTPUT" | "GITHUB_ENV", values: Record<string, string>): void {
  append(host, file, Object.entries(values).map(assignment).join(""));
}
