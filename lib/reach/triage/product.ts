/** The names by which scanners know a target. */
import type { Scan } from "../../inventory/scan.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { genericId } from "../openvex.ts";
import type { Product } from "../subject.ts";

/**
 * An archive seldom says where its image was pulled from, but a scanner's report of the same image may. Scanners match
 * statements by that digest.
 */
export function productOf(product: Product, scans: readonly Scan[]): { target: Product; warnings: Reason[] } {
  const images = product.kind === "image" ? scans.flatMap(({ image }) => image ?? []) : [];
  const pulled = images
    .flatMap(({ id, repoDigests }) => (id === product.digest ? repoDigests : []))
    .flatMap((reference) => {
      const [, name, hex] = /([\w.-]+)@sha256:([0-9a-f]{64})$/.exec(reference) ?? [];
      return name ? `pkg:oci/${name}@sha256%3A${hex}` : [];
    });
  const ids = [...new Set([...(product.ids?.length ? product.ids : [genericId(product)]), ...pulled])];
  const warnings = [...new Set(images.map(({ id }) => id))]
    .filter((id) => id !== product.digest)
    .map((id) => ({ code: "other-image", message: `the findings are about the image ${id}, not ${product.digest}` }));
  return { target: { ...product, ids }, warnings };
}
