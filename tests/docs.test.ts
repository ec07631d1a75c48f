/** The docs name only pages, files, commands and flags that exist. tests/full/docs.test.ts runs their examples. */
import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { assay, ROOT } from "./support/assay.ts";

const PAGES = ["README.md", ...new Bun.Glob("docs/*.md").scanSync(ROOT)];
const read = (page: string) => readFileSync(join(ROOT, page), "utf8");
const prose = (page: string) => read(page).replace(/^```.*?^```/gms, "");
const found = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, match]) => match);

const anchors = (page: string) =>
  found(prose(page), /^#+ (.*)/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link leads to a page and a heading, and the README links to every page", () => {
  const broken = PAGES.flatMap((page) =>
    found(prose(page), /\]\((?!https?:)([^)\s]+)\)/g).flatMap((link) => {
      const [file, anchor] = link.split("#");
      const path = file ? join(dirname(page), file) : page;
      return existsSync(join(ROOT, path)) && (!anchor || anchors(path).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
  expect(PAGES.slice(1).filter((page) => !read("README.md").includes(`](${page})`))).toEqual([]);
});

test("every path of the source that is named exists", () => {
  const named = PAGES.flatMap((page) => found(prose(page), /`((?:lib|scripts|tests\/full|npm)\/[\w/-]+(?:\.ts|\/))`/g));
  expect(named.length).toBeGreaterThan(20);
  expect(named.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});

test("every command line in an example has a command that takes its flags", async () => {
  const blocks = PAGES.flatMap((page) => found(read(page), /^```(?:sh|console|text)\n(.*?)^```/gms));
  const lines = blocks.flatMap((block) =>
    found(
      block.replaceAll("\\\n", " ").replace(/\$\(.*?\)/g, "x"),
      /(?:^ *|\$ |exec |"\/)assay[ -](?!reachability)(.*?)(?: [|>#]| -- |$)/gm,
    ),
  );
  expect(lines.length).toBeGreaterThan(80);
  const helps = new Map<string, Promise<string>>();
  const helpOf = (words: string[]) =>
    helps.getOrInsertComputed(words.join(" "), async () => (await assay([...words, "--help"])).stdout);
  const wrong: string[] = [];
  for (const line of lines.filter((each) => /^[a-z]/.test(each))) {
    const [words, rest]: string[][] = [[], line.split(/ +/)];
    while (
      (await helpOf(words))
        .split("\nCommands:")[1]
        ?.match(/^ {2}[\w-]+/gm)
        ?.includes(`  ${rest[0]}`)
    )
      words.push(rest.shift());
    const help = await helpOf(words);
    const flags = found(line, /[ [(](--[\w-]+)/g);
    if (words.length === 0 || flags.some((flag) => !new RegExp(`^ {2}(-\\w, )?${flag}[ ,]`, "m").test(help)))
      wrong.push(line);
  }
  expect(wrong).toEqual([]);
});
