/** The hidden name under which a file or a folder is written, before it is renamed into place. A kill leaves it there. */
export const stagedName = (): string => `.assay-${crypto.randomUUID()}`;

export const isStagedName = (name: string): boolean => /^\.assay-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(name);
