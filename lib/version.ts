import { version } from "../package.json";

export const VERSION: string = version;

/** `make dist` defines it. */
declare const ASSAY_SOURCE_COMMIT: string | null | undefined;

/** The commit that this executable was compiled from, if that checkout had no changes. */
export const SOURCE_COMMIT: string | null = typeof ASSAY_SOURCE_COMMIT === "string" ? ASSAY_SOURCE_COMMIT : null;
