/** Real Go shows that each cause's change breaks its unit. */
import { afterAll } from "bun:test";
import { causeTests } from "../selection/causes.ts";
import { GO_CAUSES, GO_COMMON } from "../selection/go-causes.ts";
import { execute } from "../support/assay.ts";
import { tempFolder } from "../support/temp.ts";

const cache = tempFolder();
afterAll(() => cache[Symbol.dispose]());
let runs = 0;

causeTests(GO_COMMON, GO_CAUSES, async ({ path }, unit) => {
  // Go's cache does not notice a header outside the package, but it does notice a flag.
  const env = {
    CC: "gcc",
    CGO_ENABLED: "1",
    CGO_CFLAGS: unit === "./cgo" ? `-DRUN=${runs++}` : "",
    GOCACHE: cache.path,
    GOTOOLCHAIN: "local",
  };
  return (await execute(["go", "test", "-count=1", "-vet=off", unit], { cwd: path, env })).status === 0;
});
