/** The `assay-pr-tests` command: the test driver alone, for runners that pin it separately. */
import { main } from "../lib/host/script.ts";
import { VERSION } from "../lib/version.ts";
import prTests from "./pr-tests.ts";

await main({ ...prTests, name: "assay-pr-tests" }, VERSION, prTests.name);
