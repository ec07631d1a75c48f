/** What Assay takes from an SBOM, whatever its format. */

export const SBOM_FORMATS = ["cyclonedx-json", "cyclonedx-xml", "spdx-2", "spdx-3"] as const;
export type SbomFormat = (typeof SBOM_FORMATS)[number];

export interface Component {
  /** What other parts of the document call it. */
  ref: string | undefined;
  /** With its group, where it has one. */
  name: string;
  version: string | undefined;
  purl: string | undefined;
  isOperatingSystem: boolean;
  /** Whether it lies within another component. */
  nested: boolean;
  /** A distribution package's source, as `NAME` or `NAME@VERSION`, where the SBOM's own fields say. */
  source: string | undefined;
}

export interface Sbom {
  format: SbomFormat;
  /** The UUID of a CycloneDX document. */
  serial: string | undefined;
  /** What the document describes. */
  roots: Component[];
  /** In document order, parents first. */
  components: Component[];
  /** Pairs of references: what depends on, or contains, what. */
  dependencies: [from: string, to: string][];
}
