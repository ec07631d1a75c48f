/** Small programs that make the loader, glibc and the unwinder work, under callgrind, which sees those objects too. */
import { expect, test } from "bun:test";
import { tempFolder } from "../../support/temp.ts";
import { outputOf } from "./binutils.ts";
import { build, PIE } from "./build.ts";
import { audit, record } from "./callgrind.ts";
import { type Program, programsNamed } from "./programs.ts";
import { reachAll, Verdicts } from "./verdicts.ts";

const CASES: [executable: readonly string[], programs: Program[]][] = [
  [
    PIE,
    programsNamed(
      ...["threads", "signals", "long-jumps", "replaced-malloc", "glibc-modules", "exceptions", "object-lifetimes"],
      ...["origin", "constant-names", "plug-ins"],
    ),
  ],
  [["-fno-pie", "-static"], programsNamed("threads", "ifunc", "exceptions")],
  [["-fPIE", "-static-pie"], programsNamed("threads", "exceptions")],
];

for (const [executable, programs] of CASES) {
  for (const program of programs) {
    test.concurrent(`${program.name} ${executable.at(-1)}: nothing that ran is unreached`, async () => {
      using folder = tempFolder();
      const built = await build(program, { compiler: "gcc", flags: ["-O2"], executable }, folder.path);
      await outputOf(["strip", ...built.objects.map(({ path }) => path)]);
      const result = audit(await record([[built.executable]]), new Verdicts(await reachAll(built.executable)));

      expect(result.refuted).toEqual([]);
      // The modules that glibc loads for itself are not analysed. What they call in the analysed objects is checked.
      const plugIns = (program.plugIns ?? []).map((name) => folder.join(name));
      expect(result.unanalysed.filter((path) => !/\/gconv\/|\/libnss_|\/libgcc_s\./.test(path))).toEqual(plugIns);
      expect(result.instructions).toBeGreaterThan(2000);
      expect(result.unlisted.length / result.instructions).toBeLessThan(0.002);
    });
  }
}

test("the audit notices code that runs against a report", async () => {
  using folder = tempFolder();
  const [program] = programsNamed("calls") as [Program];
  const { executable } = await build(program, { compiler: "gcc", flags: ["-O2"], executable: PIE }, folder.path);
  const report = await reachAll(executable);
  const lies = ["_init", "tail_target"];
  for (const listed of report.functions ?? []) {
    if (listed.object === executable && lies.includes(listed.name)) listed.outcome = "present_unreached";
  }
  const { refuted } = audit(await record([[executable]]), new Verdicts(report));
  expect(refuted.map((place) => place.replace(/ at .*/, "")).sort()).toEqual(["main:_init", "main:tail_target"]);
});
