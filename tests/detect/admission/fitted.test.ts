/** Fitted components that really run, and what each check catches. */
import { afterAll, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { admit } from "../../../lib/detect/admission/admit.ts";
import { assay, ROOT } from "../../support/assay.ts";
import { type History, history, rejection, type Study, study, tsv } from "./study.ts";

const [shop, north, south] = ["shop", "north", "south"].map(history);
afterAll(() => {
  for (const one of [shop, north, south]) one[Symbol.dispose]();
});

const answering = (answer: string): string => `const { training, changes } = JSON.parse(await Bun.stdin.text());
const isShell = ({ files }) => files.some(({ after }) => after?.includes("exec("));
console.log(JSON.stringify({ answers: changes.map((change) => (${answer})) }));`;

const SOUND = answering("{ flagged: isShell(change), features: { files: change.files.length } }");

const examples = (name: string, { repository: { path }, vulnerable, fixed, later }: History) => [
  [`${name} revert`, path, fixed, vulnerable, "true"],
  [`${name} later`, path, "", later, "false"],
];
const HEAD = ["id", "repository", "base", "commit", "verdict"];
const TRAINING = [...examples("north", north), ...examples("south", south)];

function withComponent(
  s: Study,
  script: string,
  { training = TRAINING, pool = [], program = process.execPath, freeze = s.freeze } = {},
) {
  s.write("model.js", script);
  s.write("training.tsv", tsv(HEAD, ...training));
  s.write("pool.tsv", tsv(["id", "repository", "fixed_commit", "family"], ...pool));
  const component = {
    ...{ name: "model", command: [program, "--no-install", "model.js"], files: ["model.js"] },
    ...{ training: "training.tsv", pools: ["pool.tsv"], minRecall: 1, maxFalseAlarms: 0, maxSeparation: 0.6 },
  };
  return freeze({ fitted: [component] });
}

const failed = ({ gates }): string[] =>
  gates.filter(({ status }) => status !== "passed").map(({ name }) => name.replace("model: ", ""));
const TAINTED = "training examples from a pool or an admission";

test.concurrent.each([
  [
    "a feature that tells a fix from its reverse",
    readFileSync(`${ROOT}/examples/admission/component.js`, "utf8"),
    {},
    ["reversed-pair probe"],
  ],
  [
    "what works only when fitted on every repository",
    answering("{ flagged: isShell(change) && training.length === 4, features: { one: 1 } }"),
    {},
    ["holdout recall"],
  ],
  [
    "a single training repository",
    SOUND,
    { training: examples("north", north) },
    ["holdout recall", "holdout false alarms"],
  ],
  ["training on a pool's commit", SOUND, { pool: [["old", "someone/north", north.fixed, "ssrf"]] }, [TAINTED]],
  [
    "training in a repository of the population",
    SOUND,
    { training: [...TRAINING, ["own", shop.repository.path, "", shop.alarming, "true"]] },
    [TAINTED],
  ],
  [
    "a reply without answers",
    "console.log('{}')",
    {},
    [
      "instrument failures",
      "reversed-pair probe",
      "holdout recall",
      "holdout false alarms",
      "admission recall",
      "admission false alarms",
    ],
  ],
])("%s", async (_, script, options, gates) => {
  using s = study(shop);
  await withComponent(s, script, options);
  expect(failed(await s.admit())).toEqual(gates);
});

test.concurrent("training on a population that an earlier admission spent", async () => {
  using earlier = study(north);
  using s = study(shop);
  earlier.request.ledger = s.request.ledger = earlier.join("ledger");
  await earlier.freeze();
  await earlier.admit();
  await withComponent(s, SOUND);
  const report = await admit(earlier.host, s.request, earlier.join("second"));
  expect({ attempt: report.attempt, failed: failed(report) }).toEqual({ attempt: 2, failed: [TAINTED] });
});

test.concurrent("a component that changed after the freeze is refused", async () => {
  using s = study(shop);
  await withComponent(s, SOUND);
  s.write("model.js", `${SOUND}\n`);
  expect((await rejection(s.admit())).code).toBe("admission-fitted-changed");
});

test.concurrent("a sound component passes in the command's sandbox, where it cannot read the labels", async () => {
  using s = study(shop);
  const peek = `const read = await Bun.file(${JSON.stringify(s.join("labels.tsv"))}).text().then(() => 1, () => 0);\n`;
  await withComponent(s, peek + answering("{ flagged: isShell(change), features: { read } }"), {
    program: basename(process.execPath),
    freeze: s.freezeByCommand,
  });
  const { status, stdout } = await assay(
    [
      "admit",
      "admission.json",
      "--key",
      "reviewer.pub",
      "--ledger",
      "ledger",
      "--output",
      "result",
      "--format",
      "json",
    ],
    { cwd: s.path, env: { PATH: `${dirname(process.execPath)}:${process.env.PATH}` } },
  );
  expect(status).toBe(0);
  expect(JSON.parse(stdout).measurement.rates["fitted/model/holdout/recall"]).toMatchObject({ k: 2, n: 2 });
  const { confined, result } = JSON.parse(readFileSync(s.join("result/observations.json"), "utf8")).trials.at(-1);
  expect(result.answers[0].features.read).toBe(confined ? 0 : 1);
});
