/** Types at real shells, on a terminal, and sees what Tab makes of each line. */
import { afterAll, describe, expect, test } from "bun:test";
import { assay } from "../support/assay.ts";
import { until } from "../support/processes.ts";
import { tempFolder } from "../support/temp.ts";

/** What is typed before Tab, and the arguments afterwards, with | between them. */
const CASES: [typed: string, completed: string][] = [
  ["rea", "reach"],
  ["bench base", "bench|baseline"],
  ["bench baseline u", "bench|baseline|update"],
  ["bench baseline update --rea", "bench|baseline|update|--reason"],
  ["admit dig", "admit|digests"],
  ["admit tar", "admit|target file.bin"],
  ["reach x --lib", "reach|x|--library-path"],
  ["reach x --format op", "reach|x|--format|openvex"],
  ["reach x --format=op", "reach|x|--format=openvex"],
  ["trace --format op", "trace|--format|op"],
  ["reach x --assume local-imports --assume sy", "reach|x|--assume|local-imports|--assume|system-boundary"],
  ["completion z", "completion|zsh"],
  ["reach tar", "reach|target file.bin"],
  ["reach --all tar", "reach|--all|target file.bin"],
  ["reach --sink f tar", "reach|--sink|f|target file.bin"],
  ["reach x --findings tar", "reach|x|--findings|target file.bin"],
  ["reach x --root ro", "reach|x|--root|rootfs"],
  ["reach x --sink tar", "reach|x|--sink|tar"],
  ["determinism --sboms a.json tar", "determinism|--sboms|a.json|target file.bin"],
  ["determinism --sboms a.json --shr", "determinism|--sboms|a.json|--shrink"],
  ["ci route tar", "ci|route|tar"],
];

const SHELLS = {
  bash: { command: ["bash", "--norc", "--noprofile"], load: 'eval "$(cat script)"' },
  zsh: { command: ["zsh", "--no-rcs"], load: 'autoload compinit; compinit -uD; eval "$(cat script)"' },
  fish: { command: ["fish", "--no-config", "--private"], load: "source script" },
};

describe.each(Object.entries(SHELLS))("%s", (shell, { command, load }) => {
  const folder = tempFolder({ "target file.bin": "", "rootfs/kept": "", "rows.json": "" });
  afterAll(() => folder[Symbol.dispose]());

  test("completes commands, flags, choices and paths", async () => {
    folder.write("script", (await assay(["completion", shell])).stdout);
    folder.write("bin/assay", `#!/bin/sh\nIFS='|'; printf '<<%s>>\\n' "$*"\n`, 0o755);
    let screen = "";
    const data = (_: unknown, bytes: Uint8Array): void => {
      screen += Buffer.from(bytes).toString();
    };
    const env = { PATH: `${folder.join("bin")}:${process.env.PATH}`, HOME: folder.join("bin"), TERM: "vt100" };
    const child = Bun.spawn(command, { terminal: { cols: 200, data }, cwd: folder.path, env });
    // An interactive shell ignores SIGTERM.
    using _ = { [Symbol.dispose]: () => child.kill("SIGKILL") };
    const enter = async (keys: string): Promise<string | undefined> => {
      screen = "";
      child.terminal?.write(`${keys}\r`);
      // The prompt follows, and a key that came before it could miss the line editor.
      await until(() => />>.*ready: /s.test(screen));
      // Shells differ in whether a flag keeps its = and a folder its /.
      return /<<(.*?)[=/]?>>/.exec(screen)?.[1];
    };
    const prompt = shell === "fish" ? "function fish_prompt; echo 'ready: '; end" : "PS1='ready: '";
    expect(await enter(`${prompt}; ${load}; assay loaded`)).toBe("loaded");
    const seen = [];
    for (const [typed] of CASES) seen.push([typed, await enter(`assay ${typed}\t`)]);
    expect(seen).toEqual(CASES);
  });
});
