/** A command as far as it is known before it runs. */

/** Undefined is one word that is computed. */
export type Word = string | undefined;

export interface Words {
  words: readonly Word[];
  /** Any number of computed words may follow. */
  isOpen: boolean;
}

/** All that each variable may hold. Of one that is not listed, nothing is known. */
export type Variables = ReadonlyMap<string, readonly Word[]>;

export interface Command extends Words {
  /** `PWD` is the working folder. */
  variables: Variables;
  /** Who starts it, for people. */
  by: string;
  /** It takes the place of what starts it, so that it is the very program that the image runs. */
  isSuccessor: boolean;
}

export const withoutFirst = ({ words, isOpen }: Words, count = 1): Words => ({ words: words.slice(count), isOpen });

export function variablesOf(assignments: readonly string[]): Map<string, Word[]> {
  return new Map(assignments.map((each) => [each.replace(/=.*/s, ""), [each.replace(/^[^=]*=?/, "")]]));
}
