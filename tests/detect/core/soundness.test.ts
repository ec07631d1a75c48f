/**
 * Each paragraph of the files in soundness/ is a program of its own: the body of a handler in which `x` is input. A line
 * that starts with `^` belongs to the top level, and one that starts with `NAME>` to that file. A heading gives the
 * family and the worst judgment in the program, where `open` is any but `discharged`.
 */
import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { express, flask, run } from "./support.ts";

const FOLDER = `${import.meta.dir}/soundness`;
const WORST_FIRST = ["unguarded", "indeterminate", "discharged"];

const LANGUAGES = {
  js: { app: express, top: "const WORD = /^\\w+$/, ok = (text) => WORD.test(text);" },
  py: { app: flask, top: "def ok(text):\n    return text.isalnum()" },
};

function filesOf(paragraph, { app, top }) {
  const [body, tops, others] = [[], [top], {}];
  for (const line of paragraph.split("\n")) {
    const [, file, text] = /^([\w/]+\.\w+)> ?(.*)/.exec(line) ?? [];
    if (file) others[file] = `${others[file] ?? ""}${text}\n`;
    else if (line.startsWith("^")) tops.push(line.slice(2));
    else body.push(line);
  }
  return { ...app([body.join("\n")], tops.join("\n")), ...others };
}

async function worstIn(files, family) {
  const { findings } = await run(files);
  return WORST_FIRST.find((each) => findings.some((found) => found.family === family && found.judgment === each));
}

for (const name of readdirSync(FOLDER).sort()) {
  const language = LANGUAGES[name.split(".")[1]];
  for (const section of readFileSync(`${FOLDER}/${name}`, "utf8").split(/^## /m).slice(1)) {
    const [heading, ...paragraphs] = section.trim().split("\n\n");
    const [family, wanted] = heading.split(/:? /);
    test(`${name}: ${heading}`, async () => {
      const wrong = [];
      for (const paragraph of paragraphs) {
        const found = await worstIn(filesOf(paragraph, language), family);
        const isRight = wanted === "open" ? found && found !== "discharged" : found === wanted;
        if (!isRight) wrong.push(`${found ?? "no operation"}: ${paragraph}`);
      }
      expect(paragraphs.length).toBeGreaterThan(0);
      expect(wrong).toEqual([]);
    });
  }
}
