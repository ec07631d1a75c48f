/** A generated repository, and the driver pointed at it with pinned executables of its own. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PROFILE_SCHEMA } from "../../lib/selection/driver/profile.ts";
import { ASSAY, BUN, type CommandResult, execute, ROOT } from "./assay.ts";
import { scratchRepository } from "./repository.ts";
import { tempFolder } from "./temp.ts";

type Contents = Record<string, string>;

const shellWords = (words: readonly string[]): string => words.map((word) => `'${word}'`).join(" ");

export const readJson = (path: string) => JSON.parse(readFileSync(path, "utf8"));

export const codesOf = (reasons: { code: string }[]): string[] => reasons.map(({ code }) => code);

/**
 * `compiled` uses the executables of `dist/`; otherwise `assay` stands for all three, and a bun profile gets this Bun.
 * Without `plans`, the planner and the selector say nothing, which spares starting them. Declare it with `using`.
 */
export function driverProject(
  files: Contents,
  profile: object,
  { compiled = false, plans = true, flags = [] as string[] } = {},
) {
  const repository = scratchRepository(files);
  const work = tempFolder({ "profile.json": JSON.stringify({ schema: PROFILE_SCHEMA, ...profile }) });
  const assay = compiled ? [join(ROOT, "dist/assay")] : ASSAY;
  const program = (name: string, body: string): string => work.write(`bin/${name}`, `#!/bin/sh\n${body}\n`, 0o755);
  const passOn = plans ? `exec ${shellWords(assay)} "$@"` : "exit 0";
  // Each run takes its toolchain's digest, and that of a script is quick.
  const isBun = !compiled && "runner" in profile && profile.runner === "bun";
  const toolchain = isBun ? ["--toolchain", program("bun", `exec ${shellWords([process.execPath])} "$@"`)] : [];
  const driver = compiled
    ? [join(ROOT, "dist/assay-pr-tests")]
    : [...assay, "pr-tests", "--planner", program("planner", passOn), "--selector", program("selector", passOn)];
  const common = [
    ...["--root", repository.path, "--runtime", work.join("runtime"), "--profile", work.join("profile.json")],
    ...["--allow-read", ROOT, "--allow-run", assay[0], "--allow-run", process.execPath, "--format", "json"],
  ];
  const command = (...args: string[]): string[] => [...driver, ...common, ...toolchain, ...flags, ...args];

  async function drive(...args: string[]): Promise<CommandResult & { json: ReturnType<typeof JSON.parse> }> {
    const result = await execute(command(...args), { env: { SECRET_OF_THE_JOB: "x" } });
    return { ...result, json: result.stdout.startsWith("{") ? JSON.parse(result.stdout) : undefined };
  }

  let runs = 0;
  return {
    repository,
    work,
    command,
    drive,
    program,
    campaign: (mode: string, ...args: string[]) => drive("--mode", mode, "--out", work.join("campaign"), ...args),

    /** One run into a new folder. */
    async run(...args: string[]) {
      const out = work.join(`run-${++runs}`);
      return { ...(await drive("--out", out, ...args)), out };
    },

    /** Checks out the merge of a pull request with these changes, and returns the flags that name it. */
    pullRequest(changes: Contents): string[] {
      const base = repository.git("rev-parse", "main");
      repository.git("switch", "--quiet", "--detach", base);
      const head = repository.commit(changes);
      const target = repository.git("commit-tree", "-p", base, "-p", head, "-m", "Merge", `${head}^{tree}`);
      repository.git("switch", "--quiet", "--detach", target);
      return ["--base", base, "--head", head, "--target", target];
    },

    /** The flags that pin the campaign's qualification as it is now. */
    pins(): string[] {
      const path = work.join("campaign/qualification.json");
      const digest = Bun.CryptoHasher.hash("sha256", readFileSync(path), "hex");
      return ["--qualification", path, "--qualification-sha256", digest];
    },

    /** A planner that passes the real one's answer through these statements, which see it as `plan`. */
    editingPlanner(statements: string): string {
      const edit = `const plan = await Bun.stdin.json(); ${statements}; console.log(JSON.stringify(plan));`;
      const pipe = `${shellWords(assay)} "$@" | ${shellWords([...BUN, "--eval", edit])}`;
      return program("editing-planner", `[ "$1" = affected ] && ${pipe}`);
    },

    [Symbol.dispose]() {
      repository[Symbol.dispose]();
      work[Symbol.dispose]();
    },
  };
}

export type DriverProject = ReturnType<typeof driverProject>;

/** A module whose one function returns 1, until a fault is seeded in it. */
export const jsModule = (edition: number): string => `export function value() {\n  return 1; // ${edition}\n}\n`;

/** Modules `a` and `b` with a test each. `header` brings `test` into scope. */
export function jsProject(header: string): Contents {
  const check = (name: string): string =>
    `${header}\nimport { value } from "./${name}.js";\ntest("value", () => {\n  if (value() !== 1) throw new Error("wrong value");\n});\n`;
  return {
    "package.json": '{ "type": "module" }\n',
    "a.js": jsModule(0),
    "b.js": jsModule(0),
    "a.test.js": check("a"),
    "b.test.js": check("b"),
  };
}

export const BROKEN_MODULE = "export const value = () => 2;\n";
