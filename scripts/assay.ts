/** The `assay` command. */
import { main } from "../lib/host/script.ts";
import { VERSION } from "../lib/version.ts";
import { assay } from "./commands.ts";

await main(assay, VERSION);
