/** `assay affected` on generated repositories: beside `go list` on a Go module, and against a budget on 10,000 scripts. */
import { join } from "node:path";
import type { Host } from "../../../lib/host/host.ts";
import { budgetGate, ratioGate } from "../../../lib/measure/gates.ts";
import { ASSAY, bestOf, gitAt, outputOf } from "./commands.ts";
import { numbers } from "./generated.ts";
import type { Probe } from "./probe.ts";

const PACKAGES = 200;
const FILES_IN_PACKAGE = 5;
const SCRIPTS = 10_000;
const SCRIPTS_LIMIT_MS = 2000;

/** Three earlier ones, so that the graph is deep and has no cycle. */
const dependenciesOf = (at: number): number[] =>
  [...new Set([at >> 1, at >> 2, Math.floor(at * 0.9)])].filter((each) => each >= 0 && each < at);

function goModule(): [string, string][] {
  const body = (file: number): string =>
    numbers(20)
      .map(
        (n) =>
          `func F${file}x${n}(a, b int) int {\n\tif a > b {\n\t\treturn a - ${n}\n\t}\n\treturn len(fmt.Sprint(b))\n}\n`,
      )
      .join("\n");
  const packages = numbers(PACKAGES).flatMap((at): [string, string][] => {
    const imports = dependenciesOf(at)
      .map((each) => `\t_ "example.com/m/p${each}"\n`)
      .join("");
    const sources = numbers(FILES_IN_PACKAGE).map((file): [string, string] => [
      `p${at}/f${file}.go`,
      `package p${at}\n\nimport (\n\t"fmt"\n${imports})\n\n${body(file)}`,
    ]);
    return [
      ...sources,
      [
        `p${at}/f_test.go`,
        `package p${at}\n\nimport (\n\t"os"\n\t"testing"\n)\n\nfunc TestIt(t *testing.T) { os.ReadFile("testdata/a") }\n`,
      ],
    ];
  });
  return [["go.mod", "module example.com/m\n\ngo 1.24\n"], ...packages];
}

/** One in five is a test, and one in ten is CommonJS, which must be read in full. */
function scripts(): [string, string][] {
  const nameOf = (at: number): string => `d${at % 200}/m${at}`;
  const body = numbers(8)
    .map(
      (n) =>
        `function f${n}(a, b) {\n  const sum = [a, b].map((x) => x * ${n});\n  return sum.length > 1 ? sum[0] : "none";\n}\n`,
    )
    .join("\n");
  const modules = numbers(SCRIPTS * 0.8).map((at): [string, string] => {
    const lines = dependenciesOf(at).map((each) =>
      at % 8 === 0 ? `require("../${nameOf(each)}");\n` : `import "../${nameOf(each)}";\n`,
    );
    return [`src/${nameOf(at)}.${at % 8 === 0 ? "js" : "ts"}`, lines.join("") + body];
  });
  const tests = numbers(SCRIPTS * 0.2).map((at): [string, string] => [
    `tests/${nameOf(at)}.test.ts`,
    `import { test } from "bun:test";\nimport "../../src/${nameOf(4 * at + 3)}";\n${body}`,
  ]);
  return [["package.json", '{"scripts": {"test": "bun test"}}'], ...modules, ...tests];
}

/** Lends a repository that holds the files, with an early one changed since its commit. */
function withRepository<Result>(
  host: Host,
  files: [string, string][],
  use: (folder: string) => Promise<Result>,
): Promise<Result> {
  return host.files.withTemporaryFolder(async (folder) => {
    const git = gitAt(host, folder);
    for (const [name, text] of files) host.files.write(join(folder, name), text, { scratch: true });
    // Git reads again every file that is as new as its index.
    await Bun.sleep(1100);
    for (const args of [["init"], ["add", "--all"], ["commit", "--message", "Start"]]) await git(...args);
    const [name = "", text] = files[files.length >> 7] ?? [];
    host.files.write(join(folder, name), `${text}\n`);
    return use(folder);
  });
}

export const planning: Probe = {
  name: "planning",
  description: "assay affected, beside go list -deps -test",
  async measure(host) {
    const plan = (folder: string): Promise<number> =>
      bestOf(
        host,
        () => outputOf(host, [ASSAY, "affected", "--root", folder, "--base", "HEAD", "--format", "json"]),
        5,
      );
    const [own, peer] = await host.files.withTemporaryFolder((home) =>
      withRepository(
        host,
        goModule(),
        async (folder): Promise<[number, number]> => [
          await plan(folder),
          await bestOf(
            host,
            () => outputOf(host, ["env", `HOME=${home}`, "go", "-C", folder, "list", "-deps", "-test", "./..."]),
            5,
          ),
        ],
      ),
    );
    return {
      notes: [`${PACKAGES} Go packages: ${own.toFixed(0)} ms, go list ${peer.toFixed(0)} ms`],
      gates: [
        ratioGate("over go list", own / peer, 1),
        budgetGate(`${SCRIPTS} scripts`, await withRepository(host, scripts(), plan), SCRIPTS_LIMIT_MS),
      ],
    };
  },
};
