/**
 * Chooses a corpus's faults. The seed orders the pairs and the possible faults of each; the pairs then give one each,
 * in turn, until there are enough. No test runs, so the choice knows nothing of which faults the tests would catch.
 */
import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { digestJson } from "../../evidence/digest.ts";
import type { Repository } from "../../host/git.ts";
import { succeeded } from "./decision.ts";
import type { Fault, Pair } from "./documents.ts";
import { applyFault, faultsIn, isSource, isTest, parses } from "./faults.ts";
import { buildFlags } from "./runners/go.ts";
import type { Runtime } from "./runtime.ts";
import { Stage } from "./stage.ts";

/** A pair whose faults fail to build this often probably does not build itself. */
const MAX_DISCARDS_IN_PAIR = 3;
const BUILT_FILES = ["GoFiles", "CgoFiles", "TestGoFiles", "XTestGoFiles"]
  .map((list) => `{{range .${list}}}{{println .}}{{end}}`)
  .join("");

function shuffled<Item>(items: readonly Item[], seed: number): Item[] {
  const keyed = items.map((item) => ({ item, key: digestJson([seed, item]) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ item }) => item);
}

/** The faults of the changed source files, or of the changed tests when those are all that there is. */
async function candidates(repository: Repository, { base, head }: Pair, language: "go" | "js") {
  const changed = new Set((await repository.changedPaths(base, head)).map(({ path }) => path));
  const entries = (await repository.listTree(head)).filter(
    ({ path, mode }) => changed.has(path) && mode.startsWith("100") && isSource(path, language),
  );
  const blobs = await repository.readBlobs(entries.map(({ object }) => object));
  const texts = new Map<string, string>();
  const faults: Fault[] = [];
  for (const [at, { path }] of entries.entries()) {
    const bytes = blobs[at];
    if (!bytes || !isUtf8(bytes)) continue;
    const text = Buffer.from(bytes).toString();
    texts.set(path, text);
    faults.push(...(await faultsIn(path, text)));
  }
  const inProduct = faults.filter(({ path }) => !isTest(path));
  return { texts, faults: inProduct.length > 0 ? inProduct : faults };
}

/** Whether the file is part of the root module's build, and its package still compiles and passes vet. */
async function buildsInGo(runtime: Runtime, { path }: Fault): Promise<boolean> {
  const unit = `./${posix.dirname(path)}`;
  const flags = buildFlags(runtime.profile);
  const { stdout } = await runtime.toolchain(["list", "-find", ...flags, "-f", BUILT_FILES, unit]);
  if (!stdout.split("\n").includes(posix.basename(path))) return false;
  return succeeded((await runtime.toolchain(["test", "-exec=true", "-count=1", ...flags, unit])).step);
}

export async function injectFaults(
  runtime: Runtime,
  repository: Repository,
  pairs: readonly Pair[],
  { asked, seed }: { asked: number; seed: number },
): Promise<{ rows: Pair[]; discarded: number }> {
  const { language } = runtime.runner;
  const stage = new Stage(runtime, repository);
  let discarded = 0;

  async function* faultsOf(pair: Pair): AsyncGenerator<Pair, undefined> {
    const { texts, faults } = await candidates(repository, pair, language);
    let failures = 0;
    for (const fault of shuffled(faults, seed)) {
      if (language === "go") await stage.set(pair.head, fault);
      const edited = applyFault(texts.get(fault.path) ?? "", fault);
      if (await (language === "go" ? buildsInGo(runtime, fault) : parses(fault.path, edited))) {
        yield { ...pair, fault };
        continue;
      }
      discarded++;
      if (++failures === MAX_DISCARDS_IN_PAIR) return;
    }
  }

  const chosen: Pair[] = [];
  const turns = shuffled(pairs, seed).map(faultsOf);
  for (let turn = turns.shift(); turn && chosen.length < asked; turn = turns.shift()) {
    const { value } = await turn.next();
    if (!value) continue;
    chosen.push(value);
    turns.push(turn);
    runtime.host.progress("Injecting faults", chosen.length, asked);
  }
  const rows = chosen.sort((a, b) => a.row - b.row).map((pair, at) => ({ ...pair, row: pairs.length + at + 1 }));
  return { rows, discarded };
}
