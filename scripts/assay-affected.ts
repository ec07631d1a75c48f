/** The `assay-affected` command: the planner alone, for runners that pin it separately. */
import { main } from "../lib/host/script.ts";
import { VERSION } from "../lib/version.ts";
import affected from "./affected.ts";

await main({ ...affected, name: "assay-affected" }, VERSION, affected.name);
