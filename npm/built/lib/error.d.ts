/** The one error type. Its code is stable; its message names a place and a cause. */
/** `input` is the user's to correct (exit 2). `instrument` is a failed tool or refused evidence (exit 4). */
export type Fault = "input" | "instrument";
export interface ErrorDetails {
    message: string;
    /** The next step. */
    hint: string;
    fault?: Fault;
    cause?: unknown;
}
export declare class AssayError extends Error {
    readonly name = "AssayError";
    readonly code: string;
    readonly hint: string;
    readonly fault: Fault;
    constructor(code: string, { message, hint, fault, cause }: ErrorDetails);
}
