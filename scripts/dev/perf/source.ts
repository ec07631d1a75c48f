/** `assay reach` on source: beside Jelly on two npm applications, and on generated programs of two sizes. */
import { join } from "node:path";
import type { Host } from "../../../lib/host/host.ts";
import { type Gate, ratioGate } from "../../../lib/measure/gates.ts";
import { ANSWERED, ASSAY, bestOf, type Command, type Cost, costOf, outputOf } from "./commands.ts";
import { GENERATORS } from "./generated.ts";
import type { Probe } from "./probe.ts";

const PEER = join(import.meta.dir, "../../../tests/fixtures/js-peer");
const ENTRIES = { express: "server.cjs", serve: "node_modules/serve/build/main.js" };
const LEAST_SPEED_UP = 5;
const MOST_MEMORY = 0.5;

/** Each module has about 50 lines. */
const MODULES = 400;
const MOST_GROWTH = 15;

async function fastest(host: Host, command: Command, accepted?: readonly number[]): Promise<Cost> {
  const runs: Cost[] = [];
  for (let run = 0; run < 3; run++) runs.push(await costOf(host, command, accepted));
  return runs.reduce((best, each) => (each.seconds < best.seconds ? each : best));
}

export const jelly: Probe = {
  name: "jelly",
  description: "assay reach on npm applications, against Jelly",
  async measure(host) {
    const notes: string[] = [];
    const gates: Gate[] = [];
    const show = ({ seconds, megabytes }: Cost): string => `${seconds.toFixed(2)} s and ${megabytes.toFixed(0)} MB`;
    for (const [name, entry] of Object.entries(ENTRIES)) {
      const own = await fastest(host, [ASSAY, "reach", PEER, "--entry", entry, "--sink", `${entry}:1`], ANSWERED);
      const peer = await fastest(host, [join(PEER, "node_modules/.bin/jelly"), "--basedir", PEER, join(PEER, entry)]);
      const speedUp = peer.seconds / own.seconds;
      notes.push(`${name}: assay ${show(own)}, Jelly ${show(peer)}`);
      gates.push(
        {
          name: `${name} speed-up`,
          status: speedUp >= LEAST_SPEED_UP ? "passed" : "failed",
          detail: `${speedUp.toFixed(1)} times; needs ${LEAST_SPEED_UP}`,
        },
        ratioGate(`${name} memory`, own.megabytes / peer.megabytes, MOST_MEMORY),
      );
    }
    return { notes, gates };
  },
};

export const sourceGrowth: Probe = {
  name: "source-growth",
  description: "assay reach --all, on ten times the code",
  async measure(host) {
    const notes: string[] = [];
    const gates: Gate[] = [];
    for (const [language, generate] of Object.entries(GENERATORS)) {
      const time = (modules: number): Promise<number> =>
        host.files.withTemporaryFolder((folder) => {
          for (const [name, text] of generate(modules)) host.files.write(join(folder, name), text, { scratch: true });
          return bestOf(host, () => outputOf(host, [ASSAY, "reach", folder, "--all", "--format", "json"], ANSWERED));
        });
      const [small, large] = [await time(MODULES), await time(10 * MODULES)];
      notes.push(`${language}: ${MODULES} modules ${small.toFixed(0)} ms, ${10 * MODULES} ${large.toFixed(0)} ms`);
      gates.push(ratioGate(`${language} growth`, large / small, MOST_GROWTH));
    }
    return { notes, gates };
  },
};
