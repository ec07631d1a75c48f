/** The `assay-authority` command: the curator alone, for runners that pin it separately. */
import { main } from "../lib/host/script.ts";
import { VERSION } from "../lib/version.ts";
import authority from "./authority.ts";

await main({ ...authority, name: "assay-authority" }, VERSION, authority.name);
