/** Colour, as renderers ask for it. The host decides whether there is any. */
export type Colour = "green" | "red" | "yellow";
export type Paint = (colour: Colour, text: string) => string;

export const unpainted: Paint = (_, text) => text;
