/** Tables as people save them: the same cases, or a message that names the line. */
import { expect, test } from "bun:test";
import { readLabels, readPopulation } from "../../../lib/detect/admission/cases.ts";
import { thrownBy } from "../../support/errors.ts";

const [A, B, C] = ["a", "b", "c"].map((digit) => digit.repeat(40));
const HEAD = "id\trepository\tvulnerable_commit\tfixed_commit\tcommit\n";
const [PAIR, ORDINARY] = [`fix\tshop\t${A}\t${B}\n`, `sum\tshop\t\t\t${C}\n`];
const TABLE = HEAD + PAIR + ORDINARY;
const CASES = [
  { kind: "pair", id: "fix", repository: "shop", vulnerable: A, fixed: B },
  { kind: "ordinary", id: "sum", repository: "shop", commit: C },
] as const;

const population = (text: string) => readPopulation(Buffer.from(text), "p.tsv");
const labels = (rows: string) => readLabels(Buffer.from(`id,family,file,line,verdict\n${rows}`), "l.csv", CASES);

test.each([
  ["as typed", TABLE],
  ["in another order", HEAD + ORDINARY + PAIR],
  ["from Excel", `\ufeff${TABLE.replaceAll("\t", ";").replaceAll("\n", "\r\n")};;;;\r\n`],
  ["all in quotes", TABLE.replace(/[^\t\n]+/g, '"$&"').replaceAll("\t", ",")],
  ["under a title", `Cases, 2026\n\n${TABLE}`],
  ["with headings as words", TABLE.replace("vulnerable_commit", "Vulnerable Commit ")],
  ["with capitals and spaces in a commit", TABLE.replace(A, ` ${A.toUpperCase()} `)],
  ["with a column of notes", TABLE.replace("\tcommit\n", "\tcommit\tnote\n").replace(C, `${C}\tthe 5" one`)],
])("a population %s", (_, text) => {
  expect(population(text)).toEqual([...CASES]);
});

test.each([
  ["", "no header row"],
  [HEAD, "lists no case"],
  [TABLE.replace(A, "1.23E+39"), "p.tsv:2 does not fit its format: vulnerable_commit: expected a full commit id"],
  [TABLE.replace(B, ""), "p.tsv:2 does not fit its format: fixed_commit: the cell is empty"],
  [TABLE.replace(B, `${B}\t${C}`), "never both"],
  [TABLE + ORDINARY.replace("sum", "again"), `p.tsv:4 repeats the change ${C} from p.tsv:3`],
  [TABLE.replace("sum", "fix"), "repeats the id fix"],
  [TABLE.replace(C, `${C}\tstray`), "p.tsv:3 has more cells"],
  [TABLE.replace("sum", '"sum'), "cannot be split"],
])("a population that is refused: %#", (text, message) => {
  expect(thrownBy(() => population(text))).toMatchObject({ fault: "input", message: expect.stringContaining(message) });
});

test("labels in another spelling say the same", () => {
  expect(labels("sum,SSRF,a.js,1.2e+01,FALSE\nfix,Command Injection,.\\lib\\a.js,3.0,\n")).toEqual([
    { id: "fix", family: "command-injection", file: "lib/a.js", line: 3, verdict: true },
    { id: "sum", family: "ssrf", file: "a.js", line: 12, verdict: false },
  ]);
});

test.each([
  ["", "no label for the pair fix"],
  ["fix,ssrf,a.js,1.000", "expected one line number"],
  ["fix,ssrf,a.js,1,false", "calls the defect of a pair false"],
  ["fix,ssrf,a.js,1\nfix,ssrf,a.js,2", "l.csv:3 repeats the label of fix"],
  ["fix,ssrf,a.js,1\nsum,ssrf,a.js,2", "without a verdict"],
  ["fox,ssrf,a.js,1", "not in the population"],
])("labels that are refused: %j", (rows, message) => {
  expect(thrownBy(() => labels(rows)).message).toContain(message);
});
