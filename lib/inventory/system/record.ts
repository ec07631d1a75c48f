/** What a package database says of one installed package. */
export interface PackageRecord {
  name: string;
  version: string;
  architecture: string | undefined;
  /** What it was built from. Distributions write their advisories about that. */
  source: { name: string; version: string };
  /** As the database spells them. Undefined when it has no list for this package. */
  paths: string[] | undefined;
}

/** One for each paragraph. Undefined stands for one that is damaged, and so may have held any package. */
export type Records = (PackageRecord | undefined)[];

export const paragraphsOf = (text: string): string[] =>
  text.split(/\n[ \t]*\n/).filter((paragraph) => paragraph.trim() !== "");
