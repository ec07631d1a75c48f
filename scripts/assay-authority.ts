/** The `assay-authority` command: the curator alone, for runners that pin it separately. */
import { defineScript, main } from "../lib/host/script.ts";
import { VERSION } from "../lib/version.ts";
import { authority } from "./authority.ts";

await main(defineScript({ name: "assay-authority", ...authority }), VERSION);
