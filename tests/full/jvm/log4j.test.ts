/** Debian's log4j: an application that logs is never cleared of the lookup code, and one that only carries it is. */
import { afterAll, beforeAll, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { debianJar } from "../../../scripts/dev/java-applications.ts";
import { DEAD, expectOutcomes, reach } from "../../support/bytecode.ts";
import { tempFolder } from "../../support/temp.ts";
import { compile, keyOf, methodsRun } from "./jdk.ts";

const LOOKUP = "org.apache.logging.log4j.core.lookup.JndiLookup.lookup";
const JARS = ["log4j-api", "log4j-core"];
/** Each way to log, with the bridges that it needs. */
const LOGGING = {
  Direct: { call: "org.apache.logging.log4j.LogManager.getLogger(Direct.class).error(text)", bridges: [] },
  Legacy: { call: 'org.apache.log4j.Logger.getLogger("legacy").error(text)', bridges: ["log4j-1.2-api"] },
  Commons: {
    call: 'org.apache.commons.logging.LogFactory.getLog("commons").error(text)',
    bridges: ["commons-logging", "log4j-jcl"],
  },
  Platform: {
    call: `System.setProperty("java.util.logging.manager", "org.apache.logging.log4j.jul.LogManager");
      java.util.logging.Logger.getLogger("platform").severe(text)`,
    bridges: ["log4j-jul"],
  },
};
const SILENT = {
  Prints: "System.out.println(text)",
  Collects: "System.out.println(java.util.stream.Stream.of(text).map(String::trim).sorted().toList())",
  Reflects: 'System.out.println(Class.forName("java.util.ArrayList").getConstructor().newInstance())',
  Mentions: 'Runnable unused = () -> org.apache.logging.log4j.LogManager.getLogger().error("never")',
};
/** The name is in no naming service, so the lookup fails without a connection. */
const CONFIGURATION = `<Configuration><Appenders><Console name="out"><PatternLayout pattern="\${jndi:java:comp/env/none} %m%n"/>
  </Console></Appenders><Loggers><Root level="error"><AppenderRef ref="out"/></Root></Loggers></Configuration>`;

const folder = tempFolder();
afterAll(() => folder[Symbol.dispose]());
beforeAll(async () => {
  const calls = [...Object.entries(LOGGING).map(([name, { call }]) => [name, call]), ...Object.entries(SILENT)];
  const sources = calls.map(([name, call]) => [
    name,
    `public class ${name} { public static void main(String[] args) throws Exception { String text = args[0]; ${call}; } }`,
  ]);
  const jars = [...JARS, ...Object.values(LOGGING).flatMap(({ bridges }) => bridges)];
  await compile(folder, "classes", Object.fromEntries(sources), "-cp", jars.map(debianJar).join(":"));
});

function application(name: string, bridges: readonly string[], files: Record<string, string> = {}) {
  const jars = [...JARS, ...bridges].map(debianJar);
  folder.write(`${name}/${name}.class`, readFileSync(folder.join(`classes/${name}.class`)));
  for (const [file, text] of Object.entries(files)) folder.write(`${name}/${file}`, text);
  return {
    target: folder.join(name),
    flags: jars.flatMap((jar) => ["--library-path", jar]),
    command: ["-Dlog4j2.enableJndiLookup=true", "-cp", [folder.join(name), ...jars].join(":"), name, "text"],
  };
}

for (const [name, { bridges }] of Object.entries(LOGGING))
  test(`${name} logs, and is cleared of nothing that runs`, async () => {
    const { target, flags, command } = application(name, bridges);
    // The configuration is given only to the run, as it may be in production.
    const configuration = `-Dlog4j2.configurationFile=${folder.write("log4j2.xml", CONFIGURATION)}`;
    const ran = await methodsRun(configuration, ...command);
    expect(ran).toContain(`${LOOKUP}(org.apache.logging.log4j.core.LogEvent,java.lang.String)`);
    for (const mode of ["semantic", "imports"]) {
      const { results, functions } = await reach(target, ...flags, "--mode", mode, "--sink", LOOKUP);
      expect(results[0]?.outcome).toMatch(/^(?:conditionally_)?reachable$/);
      expect(functions.filter((each) => each.outcome === DEAD && ran.has(keyOf(each))).map(keyOf)).toEqual([]);
    }
  });

test.each(Object.keys(SILENT))("%s only carries the jars, and is cleared", async (name) => {
  const { target, flags, command } = application(name, [], { "log4j2.xml": CONFIGURATION });
  expect([...(await methodsRun(...command))].filter((key) => key.includes("log4j"))).toEqual([]);
  // In imports mode, a loaded class counts with all that it names.
  for (const mode of name === "Mentions" ? ["semantic"] : ["semantic", "imports"])
    await expectOutcomes(target, { [LOOKUP]: DEAD, "log4j-core:*": DEAD }, ...flags, "--mode", mode);
});
