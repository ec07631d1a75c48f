import type { z } from "zod";
import { AssayError } from "../error.js";
import type { FileView } from "../file-view.js";
import { type BundleManifest } from "./manifest.js";
import { type Seal } from "./seal.js";
export declare const BUNDLE_MANIFEST = "manifest.json";
export type Documents = ReadonlyMap<string, Uint8Array>;
/** What a job tells the bundle mechanism about its bundles. */
export interface BundleKind {
    kind: string;
    /** Every scoring version that `replay` knows. */
    scoring: readonly string[];
    /** A pure function from the retained observations to every document that the bundle must hold. */
    replay(documents: Documents, manifest: BundleManifest): {
        documents: ReadonlyMap<string, string>;
        inputs: BundleManifest["inputs"];
    };
}
export type BundleContents = Omit<BundleManifest, "schema" | "tool"> & {
    documents: ReadonlyMap<string, string>;
};
export interface Bundle {
    manifest: BundleManifest;
    /** The bytes of `manifest.json`, which a seal signs. */
    statement: Uint8Array;
    documents: Documents;
    seals: Seal[];
}
export declare function refusal(code: string, message: string, hint?: string): AssayError;
/** The lines that `sha256sum -c` reads, sorted by name, from each name's hexadecimal digest. */
export declare function checksumList(digests: Iterable<readonly [string, string]>): string;
/** Every file of a new bundle, by name. */
export declare function bundleFiles({ documents, ...described }: BundleContents): Map<string, string>;
/** One document of a bundle, for its kind's replay. */
export declare function documentIn<Schema extends z.ZodType>(documents: Documents, name: string, schema: Schema): z.output<Schema>;
/** Refuses anything but the exact file set, unchanged, whose report follows from its observations. */
export declare function openBundle(files: FileView, folder: string, kinds: readonly BundleKind[]): Bundle;
