/** A shared library as the target, from its exports and from a declared entry, against a program that uses it so. */
import { expect, test } from "bun:test";
import { basename } from "node:path";
import { suppresses } from "../../../lib/trace/vocabulary.ts";
import { tempFolder } from "../../support/temp.ts";
import { outputOf } from "./binutils.ts";
import { build, PIE, visitsOf } from "./build.ts";
import { BESIDE, folder } from "./programs.ts";
import { reachAll, Verdicts } from "./verdicts.ts";

const NEVER_RUN = ["libdependency.so:dependency_unused", "libtarget.so:by_nothing"];
const WRITING = ["libdependency.so:dependency_for_write", "libtarget.so:api_write", "libtarget.so:by_write"];

const CASES = [
  { from: "its exports", entries: [], hostFlags: [], unreached: NEVER_RUN },
  {
    from: "a declared entry",
    entries: ["api_read"],
    hostFlags: ["-DREAD_ONLY"],
    unreached: [...NEVER_RUN, ...WRITING],
  },
];

for (const { from, entries, hostFlags, unreached } of CASES) {
  for (const compiler of ["gcc", "clang"] as const) {
    test.concurrent(`a stripped library from ${compiler}, entered at ${from}`, async () => {
      using place = tempFolder();
      const program = folder("library-target", {
        "libdependency.so": ["dependency.c"],
        "librival.so": ["rival.c"],
        "libtarget.so": ["library.c", "-ldependency", "-lrival", BESIDE],
        main: ["host.c", ...hostFlags, "-lrival", "-ltarget", BESIDE],
      });
      const built = await build(program, { compiler, flags: ["-O2"], executable: PIE }, place.path);
      const libraries = built.objects.slice(0, -1);
      await outputOf(["strip", ...libraries.map(({ path }) => path)]);
      const visits = await visitsOf(built);
      const verdicts = new Verdicts(await reachAll(place.join("libtarget.so"), { entries }));

      const functions = libraries.flatMap((object) =>
        object.symbols.map(({ name, address }) => {
          const verdict = verdicts.at(object.path, address);
          return {
            name: `${basename(object.path)}:${name}`,
            ran: visits.some((visit) => visit.object === object && verdicts.at(object.path, visit.address) === verdict),
            cleared: verdict === undefined || suppresses(verdict.outcome),
          };
        }),
      );
      const ran = functions.filter((each) => each.ran).map(({ name }) => name);
      const cleared = functions.filter((each) => each.cleared).map(({ name }) => name);
      expect(ran).toContainValues(["librival.so:in_both", "libtarget.so:by_callback", "libtarget.so:by_loading"]);
      expect(cleared.filter((name) => ran.includes(name))).toEqual([]);
      expect(cleared).toContainValues(unreached);
    });
  }
}
