/** Reading and writing typed documents. Every one passes its schema on the way in and on the way out. */
import type { z } from "zod";
import { type Fault } from "../error.js";
/** Where a document came from, and whose fault it is when it is wrong. */
export interface Origin {
    /** The file's name, for messages. */
    name: string;
    fault?: Fault;
}
/** UTF-8, without any byte-order mark. */
export declare function decodeText(bytes: Uint8Array, origin: Origin): string;
export declare function parseDocument<Schema extends z.ZodType>(schema: Schema, bytes: Uint8Array, origin: Origin): z.output<Schema>;
export declare function checkDocument<Schema extends z.ZodType>(schema: Schema, value: unknown, origin: Origin): z.output<Schema>;
/** A document as people read it: indented, with its fields in the schema's order. `unchecked` replaces some of them. */
export declare function formatDocument<Schema extends z.ZodType>(schema: Schema, value: z.input<Schema>, unchecked?: object): string;
