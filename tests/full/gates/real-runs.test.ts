/** The proof of dead branches, made for every function that real programs run, against the instructions that they ran. */
import { expect, test } from "bun:test";
import { createHost } from "../../../lib/host/host.ts";
import { PROOF } from "../../../lib/native/gates/mode.ts";
import { Runs } from "../../../lib/native/gates/runs.ts";
import { analyseNative } from "../../../lib/reach/reach.ts";
import { tempFolder } from "../../support/temp.ts";
import { toHex } from "../native/binutils.ts";
import { record } from "../native/callgrind.ts";

const { files } = createHost({ read: ["/"] });

const WORKLOADS = {
  // A library that is missing and a `die` each make a `setjmp` return twice.
  perl: ["-e", "require DynaLoader; DynaLoader::dl_load_file('./none.so'); eval { die }; printf '%.2f', 'a1' =~ /\\d/"],
  sqlite3: [":memory:", "create table t as select value from generate_series(1, 99); select total(value) from t"],
  ninja: ["-t", "graph"],
};

for (const [program, words] of Object.entries(WORKLOADS)) {
  test(`${program}: no instruction that ran is proven dead`, async () => {
    const target = `/usr/bin/${program}`;
    using folder = tempFolder({ "build.ninja": "build all: phony\n" });
    const execution = await record([[target, ...words]], { cwd: folder.path });
    const [{ graph }] = analyseNative({ target, root: "/", libraryPath: [], entries: [], assume: [] }, files).analyses;
    const runs = new Runs(graph, graph.record, new Map());

    const judged = graph.images.flatMap((image) =>
      [...(execution.get(image.loaded.linkable.path) ?? [])].flatMap((address) => {
        const body = runs.bodies.of(image.firstRange + image.code.rangeAt(address));
        const findings = body && runs.of(body, PROOF);
        return findings ? { place: `${image.name}:${toHex(address)}`, isLive: findings.reached.has(address) } : [];
      }),
    );
    console.log(`${program}: ${judged.length} instructions that ran were judged`);
    expect(judged.filter(({ isLive }) => !isLive)).toEqual([]);
    expect(judged.length).toBeGreaterThan(10_000);
  });
}
