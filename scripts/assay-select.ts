/** The `assay-select` command: the selector alone, for runners that pin it separately. */
import { main } from "../lib/host/script.ts";
import { VERSION } from "../lib/version.ts";
import select from "./select.ts";

await main({ ...select, name: "assay-select" }, VERSION, select.name);
