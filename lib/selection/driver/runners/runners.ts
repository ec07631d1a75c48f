/** Every runner, by the name that a profile gives it. */
import type { RunnerName } from "../request.ts";
import { bun } from "./bun.ts";
import { go } from "./go.ts";
import { jest, vitest } from "./jest.ts";
import { node } from "./node.ts";
import type { Runner } from "./runner.ts";

export const RUNNERS: Record<RunnerName, Runner> = { go, node, bun, jest, vitest };
