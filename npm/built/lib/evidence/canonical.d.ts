/** Refuses what I-JSON cannot hold: NaN, infinities, lone surrogates and cycles. */
export declare function canonicalJson(value: unknown): string;
