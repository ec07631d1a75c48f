/** Reading and writing typed documents. Every one passes its schema on the way in and on the way out. */
import type { z } from "zod";
import { AssayError, type Fault } from "../error.js";
export declare const MAX_DOCUMENT_BYTES: number;
/** What walks a document may recurse this deep. */
export declare const MAX_DOCUMENT_DEPTH = 256;
/** Memory grows with values rather than bytes: an empty object is written in three, and held in dozens. */
export declare const MAX_DOCUMENT_VALUES: number;
/** Where a document came from, and whose fault it is when it is wrong. */
export interface Origin {
    /** The file's name, for messages. */
    name: string;
    fault?: Fault;
}
export declare function pastLimit({ name, fault }: Origin, excess: string): AssayError;
/** UTF-8, without any byte-order mark. */
export declare function decodeText(bytes: Uint8Array, origin: Origin): string;
/** How an editor or git changed a document that must stay byte-exact, to end a message. `isOriginal` knows the right text. */
export declare function resaving(bytes: Uint8Array, isOriginal: (text: string) => boolean): string;
export declare function parseDocument<Schema extends z.ZodType>(schema: Schema, bytes: Uint8Array, origin: Origin): z.output<Schema>;
export declare function checkDocument<Schema extends z.ZodType>(schema: Schema, value: unknown, origin: Origin, context?: z.core.ParseContextInternal<z.core.$ZodIssue>): z.output<Schema>;
/** A document as people read it: indented, with its fields in the schema's order. `unchecked` replaces some of them. */
export declare function formatDocument<Schema extends z.ZodType>(schema: Schema, value: z.input<Schema>, unchecked?: object): string;
