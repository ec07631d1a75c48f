/** A range is a function that something declares, a piece of a gap between those, or a stub of an import. */
export const RangeKind = { declared: 0, gap: 1, stub: 2 } as const;
export type RangeKind = (typeof RangeKind)[keyof typeof RangeKind];
