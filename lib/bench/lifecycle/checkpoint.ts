export type Checkpoint = unknown;
