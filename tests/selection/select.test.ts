import { afterAll, beforeAll, expect, test } from "bun:test";
import type { Plan } from "../../lib/selection/plan.ts";
import { assay, BUN, execute } from "../support/assay.ts";
import { jsModule, jsProject } from "../support/pr-tests.ts";
import { scratchRepository } from "../support/repository.ts";
import { tempFolder } from "../support/temp.ts";

const repository = scratchRepository(jsProject('import { test } from "node:test";'));
const work = tempFolder();
const question = ["--root", repository.path, "--base", "HEAD"];
let plan: Plan;

beforeAll(async () => {
  repository.write("a.js", jsModule(1));
  repository.write("a.test.js", 'import "node:test";\nimport "./a.js";\n');
  plan = JSON.parse((await assay(["affected", ...question, "--format", "json"])).stdout);
});
afterAll(() => {
  repository[Symbol.dispose]();
  work[Symbol.dispose]();
});

const select = (value: unknown) => assay(["select", ...question, "--plan", work.write("plan", JSON.stringify(value))]);

test("a sound plan becomes a list of units", async () => {
  expect(await select(plan)).toEqual({ status: 0, stdout: "a.test.js\n", stderr: "" });
});

test("the separate executable takes its command word or none, and says what it was built from", async () => {
  const own = (...args: string[]) => execute([...BUN, "scripts/assay-select.ts", ...args]);
  const flags = [...question, "--plan", work.write("plan", JSON.stringify(plan))];
  expect((await own(...flags)).stdout).toBe("a.test.js\n");
  expect((await own("select", ...flags)).stdout).toBe("a.test.js\n");
  expect(await own("--source-commit")).toEqual({ status: 0, stdout: "unknown\n", stderr: "" });
});

test("every objection is named, and refusal exits 4", async () => {
  const [[selected], [skipped]] = [plan.selected, plan.skipped];
  const about = (resource: string) => ({ ...skipped.trace, operation: { ...skipped.trace.operation, resource } });
  const cases: [Partial<Plan>, string[]][] = [
    [
      { base: "0".repeat(40), changed: ["a.js", "b.js"], scope: "full" },
      ["it compares with 000", "overlooks the change to a.test.js", "b.js, which did not", "yet it skips"],
    ],
    [
      {
        selected: ["--eval", "../x.js", "gone.js", "b.test.js"].map((unit) => ({ ...selected, unit })),
        compile: ["./..."],
      },
      ["--eval is not safe", "../x.js is not safe", "gone.js does not exist", "listed twice", "./... is not safe"],
    ],
    [
      {
        selected: [],
        skipped: [
          { ...skipped, unit: "a.test.js", trace: about("a.test.js") },
          { ...skipped, trace: selected.trace },
        ],
      },
      ["a.test.js is skipped, yet changed", "skipped without a proof", "on a trace about a.test.js"],
    ],
    [{ skipped: undefined }, ["does not fit its format"]],
  ];
  for (const [edit, objections] of cases) {
    const { status, stdout, stderr } = await select({ ...plan, ...edit });
    expect({ status, stdout }).toEqual({ status: 4, stdout: "" });
    for (const objection of objections) expect(stderr).toContain(objection);
  }
});
