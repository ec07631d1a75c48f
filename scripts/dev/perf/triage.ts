/** Triage of an image of Debian with nginx: beside syft, and with one finding and a thousand. */
import { join } from "node:path";
import { readImageArchive } from "../../../lib/image/archive.ts";
import { readInstalled } from "../../../lib/inventory/system/installed.ts";
import { ratioGate } from "../../../lib/measure/gates.ts";
import { ElfObject } from "../../../lib/native/elf/object.ts";
import { imageArchive } from "../image.ts";
import { ANSWERED, ASSAY, bestOf, outputOf } from "./commands.ts";
import type { Probe } from "./probe.ts";

const LAYER = join(import.meta.dir, "../../../out/debian.tar");
const LIBRARY = "/usr/lib/x86_64-linux-gnu/libcrypto.so.3";
const FINDINGS = 1000;

const advisory = (at: number, name: string, functions: string[]): string =>
  JSON.stringify({
    id: `PERF-${at}`,
    modified: "2020-01-01T00:00:00Z",
    affected: [
      {
        package: { ecosystem: "Debian", name },
        ranges: [{ type: "ECOSYSTEM", events: [{ introduced: "0" }] }],
        ecosystem_specific: { affects: { functions } },
      },
    ],
  });

export const triage: Probe = {
  name: "triage",
  description: "assay reach --advisories on an image, against syft",
  measure: (host) =>
    host.files.withTemporaryFolder(async (folder) => {
      const [image, scratch] = [join(folder, "image.tar"), { scratch: true }];
      const archive = await imageArchive([host.files.read(LAYER)], { Cmd: ["nginx", "-g", "daemon off;"] });
      host.files.write(image, archive, scratch);
      const { files } = await readImageArchive(image, archive);
      const { table } = new ElfObject(LIBRARY, LIBRARY, files.read(LIBRARY)).symbols;
      const exported = Array.from({ length: table.count }, (_, symbol) => symbol)
        .filter((symbol) => table.isDefined(symbol))
        .map((symbol) => table.name(symbol));
      const names = readInstalled(files).packages.flatMap(({ name, source }) => (name === source.name ? [name] : []));
      // Every other advisory names a function of its own, and the rest none.
      for (let at = 0; at < FINDINGS; at++) {
        const text =
          at % 2 === 0
            ? advisory(at, "libssl3", exported.slice(at, at + 1))
            : advisory(at, names[at % names.length] ?? "", []);
        host.files.write(join(folder, "feed", `${at}.json`), text, scratch);
      }

      let findings = 0;
      const time = (feed: string): Promise<number> =>
        bestOf(host, async () => {
          const flags = ["--advisories", join(folder, feed), "--assume", "no-other-programs", "--format", "json"];
          findings = JSON.parse(
            new TextDecoder().decode(await outputOf(host, [ASSAY, "reach", image, ...flags], ANSWERED)),
          ).findings.length;
        });
      const [one, many] = [await time("feed/0.json"), await time("feed")];
      const syft = await bestOf(host, () =>
        outputOf(host, [
          "env",
          "SYFT_CHECK_FOR_APP_UPDATE=false",
          `HOME=${folder}`,
          `TMPDIR=${folder}`,
          "syft",
          "--quiet",
          `docker-archive:${image}`,
        ]),
      );
      return {
        notes: [
          `${(archive.length / 1e6).toFixed(0)} MB: 1 finding ${one.toFixed(0)} ms, ${findings} findings ${many.toFixed(0)} ms, syft ${syft.toFixed(0)} ms`,
        ],
        gates: [
          ratioGate("a thousand findings against one", many / one, 2),
          ratioGate("triage against syft", many / syft, 1),
        ],
      };
    }),
};
