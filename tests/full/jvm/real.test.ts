/** Debian's checkstyle, Maven, FOP and Rhino with their libraries, held to what runs under the JaCoCo agent. */
import { expect, test } from "bun:test";
import { join } from "node:path";
import { JAVA_APPLICATIONS, targetOf } from "../../../scripts/dev/java-applications.ts";
import { share } from "../../../scripts/dev/referee/tally.ts";
import { DEAD, LIVE, reach } from "../../support/bytecode.ts";
import { tempFolder } from "../../support/temp.ts";
import { keyOf, methodsCovered } from "./jdk.ts";

const input = (name: string): string => join(import.meta.dir, "workloads", name);

/** Each run's arguments. `output` is a scratch file. */
const WORKLOADS: Record<keyof typeof JAVA_APPLICATIONS, (output: string) => string[][]> = {
  checkstyle: (output) => [
    [
      "-c",
      "/google_checks.xml",
      "-f",
      "xml",
      "-o",
      output,
      join(import.meta.dir, "Covered.java"),
      input("Sample.java"),
    ],
    ["-c", input("checks.xml"), "-o", output, input("Sample.java")],
    ["-b", "//METHOD_DEF[./IDENT[starts-with(@text, 's')]]", input("Sample.java")],
  ],
  fop: (output) => [
    ["-fo", input("document.fo"), "-pdf", output],
    ["-fo", input("document.fo"), "-ps", output],
    ["-xml", input("document.fo"), "-xsl", input("report.xsl"), "-rtf", output],
  ],
  maven: () => [["--offline", "--batch-mode", "--file", input("project.xml"), "validate"]],
  rhino: () => [
    ["-version", "200", "-opt", "9", input("script.js")],
    ["-version", "200", "-opt", "-1", input("script.js")],
  ],
};

test.each(["checkstyle", "maven", "fop", "rhino"] as const)(
  "nothing that %s runs is called unreached",
  async (name) => {
    using folder = tempFolder();
    const application = JAVA_APPLICATIONS[name];
    const { functions, objects } = await reach(...targetOf(application));
    const jars = objects.map(({ path }) => path);
    const options = [
      "-Djava.awt.headless=true",
      `-Duser.home=${folder.path}`,
      `-Dmaven.multiModuleProjectDirectory=${folder.path}`,
      "--add-opens=java.base/java.lang=ALL-UNNAMED",
      application.main,
    ];
    let covered = new Set<string>();
    for (const args of WORKLOADS[name](folder.join("output")))
      covered = covered.union(await methodsCovered(jars, ...options, ...args));

    const ran = functions.filter((each) => covered.has(keyOf(each)));
    expect(new Set(ran.map(keyOf))).toEqual(covered);
    expect(ran.length).toBeGreaterThan(1500);
    const own = functions[0]?.object;
    const idle = functions.filter((each) => each.object !== own && !covered.has(keyOf(each)));
    const isProven = ({ outcome }: { outcome: string }): boolean => outcome === DEAD;
    console.log(
      `${name}: ran and reachable ${share(ran, ({ outcome }) => outcome === LIVE)}; proven ${share(idle, isProven)}`,
    );
    expect(ran.filter(isProven).map(keyOf)).toEqual([]);
    // The others run scripts that may call any class, so few proofs are to be had.
    if (name === "checkstyle" || name === "maven")
      expect(idle.filter(isProven).length / idle.length).toBeGreaterThanOrEqual(0.25);
  },
);
