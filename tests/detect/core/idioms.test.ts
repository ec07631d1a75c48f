/**
 * Small programs in the ways that real ones are written and fixed. In idioms/, `=== family: title` starts a program and
 * `--- path` a file of it. `expect: unclaimed` admits any outcome but `unguarded`.
 */
import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { expectationsIn } from "../../support/source.ts";
import { run } from "./support.ts";

const FOLDER = `${import.meta.dir}/idioms`;

/** Each heading with the text under it. */
const sections = (text, mark) =>
  text
    .split(new RegExp(`^${mark} `, "m"))
    .slice(1)
    .map((section) => [section.slice(0, section.indexOf("\n")), section.slice(section.indexOf("\n") + 1)]);

describe.each(readdirSync(FOLDER).sort())("%s", (name) => {
  test.each(sections(readFileSync(`${FOLDER}/${name}`, "utf8"), "==="))("%s", async (title, text) => {
    const files = Object.fromEntries(sections(text, "---"));
    const { findings } = await run(files);
    const expected = expectationsIn(files);
    const wrong = expected.flatMap(({ file, line, outcome }) => {
      const found = findings.filter(
        (each) => title.startsWith(`${each.family}:`) && each.file === file && each.line === line,
      );
      const judgment = found.map((each) => each.judgment).join() || "none";
      const isMet = outcome === "unclaimed" ? !judgment.includes("unguarded") : judgment === outcome;
      const why = found.flatMap(({ reasons }) => reasons.map(({ message }) => message)).join("; ");
      return isMet ? [] : [`${file}:${line} ${files[file].split("\n")[line - 1].trim()} => ${judgment} ${why}`];
    });
    expect(expected.length).toBeGreaterThan(0);
    expect(wrong).toEqual([]);
  });
});
