/** Functions that advisories name, asked of Debian's programs as a security engineer would ask. */
import { expect, test } from "bun:test";
import { ReachReport, type SinkResult } from "../../../lib/reach/documents.ts";
import { distAssay } from "../../support/assay.ts";

const sinkFlags = (sinks: readonly string[]): string[] => sinks.flatMap((sink) => ["--sink", sink]);

async function ask(program: string, ...sinks: string[]): Promise<{ status: number; results: SinkResult[] }> {
  const { status, stdout } = await distAssay(["reach", `/usr/bin/${program}`, ...sinkFlags(sinks), "--format", "json"]);
  const { results } = ReachReport.parse(JSON.parse(stdout));
  expect(results.map(({ sink }) => sink)).toEqual(sinks);
  return { status, results };
}

test("curl: the text proves inflateGetHeader unreached and shows a witness for BN_mod_sqrt", async () => {
  const sinks = ["inflateGetHeader", "BN_mod_sqrt"];
  const { status, stdout } = await distAssay(["reach", "/usr/bin/curl", ...sinkFlags(sinks)]);
  expect(status).toBe(1);
  expect(stdout).toMatch(/inflateGetHeader.*unreached|unreached.*inflateGetHeader/);
  expect(stdout).toMatch(/BN_mod_sqrt.*\breachable|\breachable.*BN_mod_sqrt/);
  const { results } = await ask("curl", "BN_mod_sqrt");
  const hops = results.flatMap(({ trace }) => trace.hops);
  expect(hops.length).toBeGreaterThan(2);
  for (const hop of hops) expect(stdout).toContain(hop.function);
});

test("curl: a witness leads from an entry point to the sink", async () => {
  const { status, results } = await ask("curl", "BN_mod_sqrt", "PKCS12_parse");
  expect(status).toBe(1);
  for (const { sink, outcome, trace } of results) {
    expect(outcome).toBe("reachable");
    expect(trace.hops.at(0)?.function).toBe(trace.entry?.function ?? "no entry");
    expect(trace.hops.at(-1)).toMatchObject({ function: sink, object: expect.stringContaining("libcrypto.so") });
  }
});

test.each([
  ["curl", ["inflateGetHeader", "BIO_new_NDEF"]],
  ["xz", ["glob", "__vsyslog_chk", "iconv"]],
  ["jq", ["glob", "__vsyslog_chk", "iconv"]],
])("%s cannot reach %j, on assumptions that it lists", async (program, sinks) => {
  const { status, results } = await ask(program, ...sinks);
  for (const { sink, outcome, coverage, trace } of results) {
    expect({ sink, outcome, coverage }).toEqual({ sink, outcome: "present_unreached", coverage: "complete" });
    expect(trace.judgment).toBe("discharged");
    expect(trace.assumptions?.length).toBeGreaterThan(0);
  }
  expect(status).toBe(0);
});

test.each(["xz", "jq"])("%s reaches the engine behind iconv, though not iconv itself", async (program) => {
  const { results } = await ask(program, "__gconv_open");
  expect(results[0]?.outcome).toBe("reachable");
});
