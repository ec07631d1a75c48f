/** Holds every command's help against the command tree itself. */
import { expect, test } from "bun:test";
import type { Command } from "commander";
import { parse } from "unbash";
import { programOf } from "../../lib/host/script.ts";
import { checkCommandWords, commandsOf, fullName } from "../../lib/host/usage.ts";
import { assay } from "../../scripts/commands.ts";
import { assay as run } from "../support/assay.ts";
import { tempFolder } from "../support/temp.ts";

/** Parses as the command would, and runs nothing. */
function attempt(args: readonly string[]): { said: string; isChosen: boolean } {
  const result = { said: "", isChosen: false };
  const program = programOf(assay, "1.2.3", () => {
    result.isChosen = true;
  });
  const hear = (text: string): void => {
    result.said += text;
  };
  for (const command of commandsOf(program)) command.configureOutput({ writeOut: hear, writeErr: hear });
  try {
    program.parse(checkCommandWords(program, args), { from: "user" });
  } catch (error) {
    expect(error).toHaveProperty("exitCode");
  }
  return result;
}

/** The arguments of each `assay` in a shell script. `$COMMIT` stands for a commit's id. */
function invocations(script: string): string[][] {
  const found: string[][] = [];
  JSON.stringify(parse(script), (_, node) => {
    if (node?.type !== "Command") return node;
    const words: string[] = [node.name, ...node.suffix]
      .filter(({ type }) => type !== "Redirect")
      .map((word) => word.value.replace("$COMMIT", "0".repeat(40)));
    if (words.includes("assay")) found.push(words.slice(words.indexOf("assay") + 1));
    return node;
  });
  return found;
}

const COMMANDS = commandsOf(programOf(assay, "1.2.3")).map((each): [string, Command] => [fullName(each), each]);

test.each(COMMANDS)("%s has examples that parse, and explains each flag and argument", (name, command) => {
  const path = name.split(" ").slice(1);
  const [, examples = ""] = attempt([...path, "--help"]).said.split("\nExamples:\n");
  const shown = invocations(examples.replace(/^\S.*/ms, ""));
  expect(shown.filter((args) => path.every((word, at) => args[at] === word))).not.toEqual([]);
  for (const args of shown) expect({ args, ...attempt(args) }).toEqual({ args, said: "", isChosen: true });
  const unexplained = [...command.options, ...command.registeredArguments].filter(({ description }) => !description);
  expect(unexplained.map((each) => each.name())).toEqual([]);
});

test.each([
  ["raech", "(Did you mean reach?)"],
  ["det", "(Did you mean determinism?)"],
  ["init", "(Did you mean bench init?)"],
  ["bench chek --results x", "(Did you mean check?)"],
  ["admit digest manifest.json", "(Did you mean digests?)"],
  ["affected --bse main", "(Did you mean --base?)"],
  ["affected", "required option '--base <revision>' not specified"],
  ["reach x --formt=json", "(Did you mean --format?)"],
  ["reach x --out y", "'--out'\n(Did you mean --output?)\nAdd"],
  ["reach x -sink a", "(Did you mean --sink?)"],
  ["reach x --format JSON", "(Did you mean json?)"],
  ["reach x --assume no-inlined", "(Did you mean no-inlined-copies?)"],
  ["pr-tests --out x --mode shadw", "(Did you mean shadow?)"],
  ["completion fis", "(Did you mean fish?)"],
  ["bench init ", "must not be empty"],
  ["determinism --probes --output ", "must not be empty"],
  ["--format json reach", "It belongs to a subcommand"],
  ["help bench baseline update", "Usage: assay bench baseline update"],
])("assay %s says %s", (line, message) => {
  expect(attempt(line.split(" "))).toEqual({ said: expect.stringContaining(message), isChosen: false });
});

test.each(["xyzzy", "reach x --xyzzy", "reach x --format xyzzy"])("assay %s gets no far-fetched guess", (line) => {
  expect(attempt(line.split(" ")).said).toMatch(/^error: .*\nAdd --help to see the usage.\n$/);
});

test.each([
  [["trace", "review", "sql-injecton"], "sql-injection"],
  [["pr-tests", "--profile", "vitst", "--out", "../out", "--runtime", "../runtime"], "vitest"],
  [["bench", "baseline", "update"], "assay bench init"],
])("assay %j, which finds no such file, points to %s", async (args, next) => {
  using folder = tempFolder({ "project/kept": "" });
  const { status, stderr } = await run(args, { cwd: folder.join("project") });
  expect([status, stderr]).toEqual([2, expect.stringContaining(next)]);
});
