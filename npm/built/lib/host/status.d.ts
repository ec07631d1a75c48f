/** The exit statuses that every command shares. They never depend on the output format. */
export declare const Exit: {
    /** Clean, or every gate passed. */
    readonly clean: 0;
    /** A finding, or a failed gate. */
    readonly finding: 1;
    /** Bad usage or input. */
    readonly usage: 2;
    /** No finding, but something is undecided. */
    readonly undecided: 3;
    /** An instrument failed, or evidence was refused. */
    readonly instrument: 4;
};
export type ExitStatus = (typeof Exit)[keyof typeof Exit];
/** The status to exit with when several apply. */
export declare function worstStatus(statuses: readonly ExitStatus[]): ExitStatus;
