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
