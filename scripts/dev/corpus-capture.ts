/**
 * Runs osv-scanner on the Go comparison's cases, as its binding says, and pins what it printed for replay.
 * The one change to its output is that this machine's folders become placeholders. It needs osv-scanner, Go and Python.
 */
import { join } from "node:path";
import { RawCapture } from "../../lib/bench/bindings/documents.ts";
import { projectPermissions } from "../../lib/bench/bindings/permissions.ts";
import { scrub } from "../../lib/bench/bindings/places.ts";
import { observe } from "../../lib/bench/lifecycle/observe.ts";
import { projectSource } from "../../lib/bench/lifecycle/source.ts";
import { readProject } from "../../lib/bench/project.ts";
import { PROJECT_FILE } from "../../lib/bench/project-file.ts";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { formatDocument } from "../../lib/evidence/document.ts";
import { combine } from "../../lib/host/grants.ts";
import { createHost } from "../../lib/host/host.ts";

const PEER = "osv-scanner";
export const COMPARISON = join(import.meta.dir, "../../.github/comparisons/go");

/** The capture as it is stored. Throws when the peer broke on any case. */
export async function recordCapture(): Promise<string> {
  const goRoot = (await Bun.$`go env GOROOT`.text()).trim();
  const host = createHost(combine(projectPermissions(COMPARISON), { read: [goRoot], run: [goRoot] }));
  const source = projectSource(host.files, readProject(host.files, COMPARISON));
  const binding = source.settings.binding
    .filter(({ name }) => name === PEER)
    .map((peer) => ({ ...peer, replay: undefined, read: [goRoot], run: [...peer.run, goRoot] }));
  const live = { ...source, settings: { ...source.settings, binding } };
  const { passes, raw } = await observe(host, live, { hidden: [], audited: false });
  const broken = passes.flatMap(({ captures }) => captures).find((capture) => "failure" in capture);
  if (broken) throw new Error(`${PEER} broke on ${broken.sampleId}: ${broken.failure.message}`);
  const { schema, places, replies } = RawCapture.parse(JSON.parse(raw.get(PEER) ?? ""));
  return formatDocument(RawCapture, { schema, places: {}, replies: scrub(replies, { ...places, [goRoot]: "{go}" }) });
}

if (import.meta.main) {
  const capture = await recordCapture();
  const { files } = createHost({ read: [COMPARISON], write: [COMPARISON] });
  const settings = join(COMPARISON, PROJECT_FILE);
  files.write(join(COMPARISON, `${PEER}.json`), capture);
  files.write(settings, new TextDecoder().decode(files.read(settings)).replace(/sha256:\w{64}/, digestBytes(capture)));
}
