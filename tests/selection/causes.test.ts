/** Every cause of a missed break is selected. Bun referees the JavaScript here, and Go its own in the full suite. */
import { describe } from "bun:test";
import { execute } from "../support/assay.ts";
import { causeTests } from "./causes.ts";
import { GO_CAUSES, GO_COMMON } from "./go-causes.ts";
import { JS_CAUSES, JS_COMMON } from "./js-causes.ts";

describe("Go", () => causeTests(GO_COMMON, GO_CAUSES));

describe("JavaScript", () =>
  causeTests(
    JS_COMMON,
    JS_CAUSES,
    async ({ path }, unit) => (await execute([process.execPath, "test", `./${unit}`], { cwd: path })).status === 0,
  ));
