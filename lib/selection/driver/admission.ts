/** What must hold before a pull request's run may narrow. Each check gives its reasons for the full suite instead. */
import { AssayError } from "../../error.ts";
import { type Digest, digestBytes } from "../../evidence/digest.ts";
import { parseDocument } from "../../evidence/document.ts";
import type { FileView } from "../../file-view.ts";
import { openRepository } from "../../host/git.ts";
import type { Host } from "../../host/host.ts";
import { covers } from "../../host/paths.ts";
import { someOf } from "../../some-of.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { isRepository } from "./corpus.ts";
import { Commit, type Identity, Qualification } from "./documents.ts";
import { drift } from "./identity.ts";
import type { Places, Request } from "./request.ts";

function reasonFrom(code: string, error: unknown): Reason[] {
  if (error instanceof AssayError) return [{ code, message: error.message }];
  throw error;
}

/** The checkout must be exactly the merge of the event's base and head. */
export async function topologyObstacles(host: Host, root: string, { base, head, target }: Request): Promise<Reason[]> {
  const wrong = (message: string): Reason[] => [{ code: "topology", message }];
  if (![base, head, target].every((id) => Commit.safeParse(id).success))
    return wrong("--base, --head and --target must each be a full commit id");
  if (!isRepository(host.files, root)) return wrong("--root is not the top of a git checkout");
  try {
    const repository = openRepository(host, root);
    const actual = (await repository.head())?.commit;
    if (actual === undefined || actual !== target) return wrong(`the checkout is at ${actual}, not at the target`);
    if (!Bun.deepEquals(await repository.parents(actual), [base, head]))
      return wrong("the target is not the merge of the base and the head, in that order");
    const changed = [...(await repository.uncommitted()), ...(await repository.concealed())];
    return changed.length > 0 ? wrong(`the checkout differs from the target in ${someOf(changed)}`) : [];
  } catch (error) {
    return reasonFrom("topology", error);
  }
}

/** A pull request could have written what lies in its checkout. */
export function placeObstacles(places: Places): Reason[] {
  return (["planner", "selector"] as const)
    .filter((role) => places[role] !== undefined && covers(places.root, places[role]))
    .map((role) => ({ code: "untrusted-place", message: `the ${role} lies in the tested checkout` }));
}

/** `digest` is the qualification's, once it matches its pin. */
export function qualificationObstacles(
  files: FileView,
  { qualification: path, qualificationSha256: pin }: Request,
  identity: Identity,
): { digest: Digest | null; obstacles: Reason[] } {
  const refused = (code: string, message: string) => ({ digest: null, obstacles: [{ code, message }] });
  if (!path) return refused("unqualified", "no qualification was given");
  if (!pin) return refused("unqualified", "the qualification is not pinned by --qualification-sha256");
  try {
    const bytes = files.read(path);
    const digest = digestBytes(bytes);
    if (digest !== `sha256:${pin.toLowerCase().replace(/^sha256:/, "")}`)
      return refused("qualification-digest", `the qualification's digest is ${digest}, which is not the pinned one`);
    const qualification = parseDocument(Qualification, bytes, { name: path });
    if (qualification.verdict !== "PASS") return refused("qualification-failed", "the campaign did not pass");
    return { digest, obstacles: drift(identity, qualification.identity, "the qualification's") };
  } catch (error) {
    return { digest: null, obstacles: reasonFrom("unqualified", error) };
  }
}
