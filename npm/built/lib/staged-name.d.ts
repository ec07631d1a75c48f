/** The hidden name under which a file or a folder is written, before it is renamed into place. A kill leaves it there. */
export declare const stagedName: () => string;
export declare const isStagedName: (name: string) => boolean;
