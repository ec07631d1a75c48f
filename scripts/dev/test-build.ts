/** Builds the executable that `make test` starts, at the path in the argument. */
import { join, resolve } from "node:path";
import { compile } from "./dist.ts";

await compile(join(import.meta.dir, "../assay.ts"), resolve(process.argv[2] ?? ""));
