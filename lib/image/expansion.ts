/** What a shell makes of words, where they are literal or come from variables and arguments that are known. */
import type { WordPart, Word as Written } from "unbash";
import type { Variables, Word, Words } from "./command.ts";

/** More alternatives than this, or a longer command, count as computed. */
export const MAX_ALTERNATIVES = 16;
const MAX_WORDS = 24;
const MAX_LENGTH = 4096;

export interface Scope {
  variables: Variables;
  zero: Word;
  arguments: Words;
}

const ALL_ARGUMENTS = /^(?:"\$@"|"\$\{@\}"|\$\{1\+"\$@"\})$/;
const ALL_SPLIT = /^\$(?:[@*]|\{[@*]\})$/;

export const bounded = (values: readonly Word[]): Word[] => {
  const all = [...new Set(values)];
  return all.length > MAX_ALTERNATIVES || all.some((each) => (each?.length ?? 0) > MAX_LENGTH) ? [undefined] : all;
};

/** Each list of words that these may become. */
export function expand(written: readonly Written[], scope: Scope): Words[] {
  let lists: Words[] = [{ words: [], isOpen: false }];
  for (const word of written) {
    const found = fieldsOf(word, scope);
    const fields = lists.length * found.length > MAX_ALTERNATIVES ? [{ words: [], isOpen: true }] : found;
    lists = lists.flatMap((list) =>
      list.isOpen ? [list] : fields.map(({ words, isOpen }) => ({ words: [...list.words, ...words], isOpen })),
    );
  }
  return lists.map(({ words, isOpen }) => ({
    words: words.slice(0, MAX_WORDS),
    isOpen: isOpen || words.length > MAX_WORDS,
  }));
}

function fieldsOf(word: Written, scope: Scope): Words[] {
  if (ALL_ARGUMENTS.test(word.text)) return [scope.arguments];
  const { words, isOpen } = scope.arguments;
  if (ALL_SPLIT.test(word.text))
    return [words.includes(undefined) ? { words: [], isOpen: true } : split(words.join(" "), isOpen)];
  const isQuoted = (word.parts ?? []).every(
    ({ type, text }) =>
      /^(?:Literal|SingleQuoted|AnsiCQuoted)$/.test(type) ||
      (type === "DoubleQuoted" && !/\$(?:@|\{[^}]*@)/.test(text)),
  );
  return textsOf(word, scope).map((text) => {
    if (isQuoted) return { words: [text], isOpen: false };
    // Only what is not quoted is split, so a word that has both is known only if there is nothing to split.
    const isMixed = (word.parts?.length ?? 0) > 1 && /\s/.test(text ?? "");
    return text === undefined || isMixed || scope.variables.has("IFS")
      ? { words: [], isOpen: true }
      : split(text, false);
  });
}

function split(text: string, isOpen: boolean): Words {
  const words = text.split(/\s+/).filter(Boolean);
  const pattern = words.findIndex((each) => /[*?[]/.test(each));
  return pattern < 0 ? { words, isOpen } : { words: words.slice(0, pattern), isOpen: true };
}

/** Each text that a word may be, before it is split. */
export function textsOf({ parts, value, text }: Written, scope: Scope): Word[] {
  if (text.startsWith("~")) return [undefined];
  return parts ? joined(parts, scope) : [value];
}

function joined(parts: readonly WordPart[], scope: Scope): Word[] {
  const append = (texts: Word[], part: WordPart): Word[] => {
    const ends = textsOfPart(part, scope);
    return bounded(
      texts.flatMap((start) => ends.map((end) => (start === undefined || end === undefined ? undefined : start + end))),
    );
  };
  return parts.reduce(append, [""]);
}

function textsOfPart(part: WordPart, scope: Scope): readonly Word[] {
  if (part.type === "Literal" || part.type === "SingleQuoted" || part.type === "AnsiCQuoted") return [part.value];
  if (part.type === "DoubleQuoted") return joined(part.parts, scope);
  if (part.type === "SimpleExpansion") return valuesOf(part.text.slice(1), scope) ?? [undefined];
  if (part.type !== "ParameterExpansion" || part.prefix || part.index) return [undefined];
  const { parameter, operation } = part;
  const values = valuesOf(parameter, scope);
  if (!operation) return values ?? [undefined];
  if (operation.type !== "Default" || !/[-=]$/.test(operation.operator)) return [undefined];
  const isSet = (value: Word): boolean => value !== "" || !operation.operator.startsWith(":");
  const mayBeUnset = !values || values.some((value) => !value);
  return [...(values ?? []).filter(isSet), ...(mayBeUnset ? textsOf(operation.operand, scope) : [])];
}

/** Undefined for a variable that neither the image nor the script sets. */
function valuesOf(name: string, { variables, zero, arguments: { words, isOpen } }: Scope): readonly Word[] | undefined {
  if (name === "0") return [zero];
  if (!/^\d+$/.test(name)) return /^\w+$/.test(name) ? variables.get(name) : [undefined];
  return Number(name) <= words.length ? [words[Number(name) - 1]] : [isOpen ? undefined : ""];
}
