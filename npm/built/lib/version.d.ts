export declare const VERSION: string;
/** The commit that this executable was compiled from, if that checkout had no changes. */
export declare const SOURCE_COMMIT: string | null;
