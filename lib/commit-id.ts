/** A full commit id, of a SHA-1 or a SHA-256 repository. */
export const COMMIT_ID = /^([0-9a-f]{40}|[0-9a-f]{64})$/;
