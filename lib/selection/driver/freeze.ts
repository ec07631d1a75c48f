/** Mode `freeze`: fixes the rows, the faults and the identity before any test has run. */
import { AssayError } from "../../error.ts";
import { formatDocument } from "../../evidence/document.ts";
import { destinationExists } from "../../host/files.ts";
import type { Host } from "../../host/host.ts";
import { openHistory, pairsBefore } from "./corpus.ts";
import { CORPUS_SCHEMA, Corpus } from "./documents.ts";
import { identify, refuseDrift, unfitness } from "./identity.ts";
import { injectFaults } from "./inject.ts";
import { loadProfile } from "./profile.ts";
import { corpusPath, placesOf, type Request } from "./request.ts";
import { withRuntime } from "./runtime.ts";

/** Tests catch about half of the faults. */
const FAULTS_PER_INFORMATIVE_ROW = 2;

export async function freeze(host: Host, request: Request): Promise<Corpus> {
  const places = placesOf(request);
  const profile = loadProfile(host.files, request.profile);
  const { target: revision = "HEAD", rows: count = profile.policy.rows, inject, seed = 1 } = request;
  const path = corpusPath(request);
  if (host.files.kind(path)) throw destinationExists(path);
  const repository = openHistory(host, places.root);
  const target = (await repository.resolve(revision))?.commit;
  const pairs = target === undefined ? [] : await pairsBefore(repository, target, count);
  if (target === undefined || pairs.length < count) {
    const found = target ? `has ${pairs.length} first-parent pairs, and ${count} are needed` : "names no commit";
    throw new AssayError("history-too-short", {
      message: `${revision} in ${places.root} ${found}`,
      hint: "Check --target and use a full clone. For fewer rows, give --rows, and a profile whose policy allows them.",
    });
  }

  return withRuntime(host, places, profile, async (runtime) => {
    const identity = await identify(runtime, request.source);
    refuseDrift(unfitness(identity), "Build all three executables from one commit with `make dist`.");
    const usual = Math.max(1, FAULTS_PER_INFORMATIVE_ROW * profile.policy.informative);
    const asked = inject === true ? usual : (inject ?? 0);
    const { rows, discarded } = await injectFaults(runtime, repository, pairs, { asked, seed });
    const injection = asked > 0 ? { seed, asked, discarded } : null;
    const corpus: Corpus = { schema: CORPUS_SCHEMA, identity, target, injection, rows: [...pairs, ...rows] };
    host.files.write(path, formatDocument(Corpus, corpus));
    return corpus;
  });
}
