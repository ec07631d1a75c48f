/**
 * Sets up one historical commit after another at the same path, each with a new checkout, home and temporary folder.
 *
 * Go's build cache is kept, since it is keyed by content, with one exception: it does not see what cgo or assembly
 * includes from outside its package. So a commit with either finds the cache empty if any other file has changed.
 */
import { join } from "node:path";
import { digestJson } from "../../evidence/digest.ts";
import type { Repository } from "../../host/git.ts";
import { type OwnedCheckout, ownCheckout } from "../../host/git-checkout.ts";
import { lendPackages, PACKAGES } from "./dependencies.ts";
import type { Fault } from "./documents.ts";
import { applyFault } from "./faults.ts";
import type { Runtime } from "./runtime.ts";

const NATIVE_SOURCE = /\.(s|S|sx|swig|swigcxx)$/;
/** `import "C"`, alone or in a group. */
const CGO_IMPORT = '(^|import|[(;]|\\*/)[[:space:]]*["`]C["`][[:space:]]*($|[);/])';

export class Stage {
  readonly #checkout: OwnedCheckout;
  /** The digest of the files other than Go's, when native code was last built. */
  #filledUnder: string | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly repository: Repository,
  ) {
    const { root, checkout } = runtime.places;
    const layout = { workTree: checkout, gitFolder: runtime.path("git"), excluded: [`/${PACKAGES}`] };
    this.#checkout = ownCheckout(runtime.host, root, layout);
  }

  async set(commit: string, fault: Fault | null): Promise<void> {
    const { host, places, runner } = this.runtime;
    this.runtime.clear("home", "tmp");
    await this.#checkout.reset(commit);
    if (fault) {
      const path = join(places.checkout, fault.path);
      host.files.write(path, applyFault(Buffer.from(host.files.read(path)).toString(), fault), { scratch: true });
    }
    if (runner.language === "go") return this.#guardCache(commit);
    this.runtime.clear("cache");
    const packages = join(places.checkout, PACKAGES);
    if (places.dependencies === undefined) return;
    host.files.remove(packages);
    lendPackages(host.files, places.dependencies, packages);
  }

  async #guardCache(commit: string): Promise<void> {
    const others = (await this.repository.listTree(commit)).filter(({ path }) => !path.endsWith(".go"));
    if (!others.some(({ path }) => NATIVE_SOURCE.test(path)) && !(await this.#checkout.holds(CGO_IMPORT, "*.go")))
      return;
    const digest = digestJson(others);
    if (digest !== (this.#filledUnder ?? digest)) this.runtime.clear("cache");
    this.#filledUnder = digest;
  }
}
