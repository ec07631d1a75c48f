/** Text that is known in full, or only in part. */

/** Text that is known only by how it starts and ends. */
export interface Pattern {
  prefix: string;
  suffix: string;
  /** Set when what lies between was written from numbers, booleans or nulls: the whole text, with `HOLE` for each. */
  shape?: string;
}

export type Spelling = string | Pattern;

export const ANY_TEXT: Pattern = { prefix: "", suffix: "" };

/** How any language writes what cells leave out. */
const SCALAR = "(?:-?\\d[\\d.e+-]*|[Tt]rue|[Ff]alse|null|undefined|None|NaN|nan|-?Infinity|-?inf)";
const HOLE = "\0";
/** Any text at all, which an id must tell from a hole. */
const GAP = "\x01";
export const ANY_SCALAR: Pattern = { prefix: "", suffix: "", shape: HOLE };
export const WHOLE_SCALAR = new RegExp(`^${SCALAR}$`);

export function fits({ prefix, suffix, shape }: Pattern, text: string): boolean {
  if (text.length < prefix.length + suffix.length || !text.startsWith(prefix) || !text.endsWith(suffix)) return false;
  return shape === undefined || SHAPES.getOrInsertComputed(shape, expressionOf).test(text);
}

const SHAPES = new Map<string, RegExp>();

const expressionOf = (shape: string): RegExp =>
  new RegExp(`^${shape.split(HOLE).map(RegExp.escape).join(`(?:${SCALAR}|${HOLE})`)}$`);

/** Whether it is made of nothing but numbers, booleans and nulls. */
export const isScalar = ({ prefix, suffix, shape }: Pattern): boolean =>
  shape !== undefined && !prefix && !suffix && shape.replaceAll(HOLE, "") === "";

export const idOf = (spelling: Spelling): string =>
  typeof spelling === "string" ? `=${spelling}` : `~${spelling.shape ?? `${spelling.prefix}${GAP}${spelling.suffix}`}`;

export function join(left: Spelling, right: Spelling): Spelling {
  if (typeof left === "string" && typeof right === "string") return left + right;
  const [first, second] = [left, right].map((each) => (typeof each === "string" ? each : each.shape));
  return {
    prefix: typeof left === "string" ? left + (right as Pattern).prefix : left.prefix,
    suffix: typeof right === "string" ? (left as Pattern).suffix + right : right.suffix,
    shape: first === undefined || second === undefined ? undefined : first + second,
  };
}
