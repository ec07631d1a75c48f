/** By UTF-16 code units, so that the order is the same in every locale. */
export declare const byText: (a: string, b: string) => number;
