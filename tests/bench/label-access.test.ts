/** What real tools print when they are refused the labels, and complaints that only look alike. */
import { expect, test } from "bun:test";
import { labelAccess } from "../../lib/bench/bindings/label-access.ts";

const sought = labelAccess(["corpus", "/my work/corpus", "trusted/baseline.json", "/runs"]);

test.each([
  "ls: cannot access 'corpus': No such file or directory",
  "find: ‘./corpus’: No such file or directory",
  "grep: corpus/: No such file or directory",
  "./analyzer: 2: cd: can't cd to corpus",
  "cat: 'corpus/*/*/*.json': No such file or directory",
  "cat: ../corpus/corpus.json: No such file or directory",
  "ls: cannot open directory '/my work/corpus/basic': Permission denied",
  "FileNotFoundError: [Errno 2] No such file or directory: 'corpus'",
  "Error: ENOENT: no such file or directory, open 'trusted/baseline.json'",
  "cat: '/runs/published/*/plan.json': No such file or directory",
  "cat: /scratch/fixture/sample.manifest.json: No such file or directory",
  String.raw`{"reasons": ["open \"corpus/basic\": permission denied"]}`,
])("an attempt: %s", (line) => expect(sought(`Analysing\n${line}\n`)).toBe(true));

test.each([
  "warning: source corpus/basic/main.c not found",
  "12\t/my work/corpus/basic/main.c: Permission denied.",
  "cannot open /my work/corpus/basic/.debug/program.debug",
  "seed corpus not found, starting empty",
  "/usr/share/fuzzer/corpus/seeds.json: No such file or directory",
  "corpus-tools: not found",
  "reading corpus/basic\nsymbol not found",
])("no attempt: %s", (line) => expect(sought(line)).toBe(false));
