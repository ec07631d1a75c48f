/**
 * What VEX statements say of a vulnerability in an SBOM's components. The newest statement stands. Between equally
 * new ones, and between components of one package, nothing is hidden that any of them leaves open.
 */
import { unescape as percentDecode } from "node:querystring";
import type { Component, Sbom } from "./component.ts";
import { parsePurl, purlCovers } from "./purl.ts";
import { versHolds } from "./vers.ts";
import { hides, type Product, type Statement, VexStatus } from "./vex.ts";

function leastHiding(statuses: readonly VexStatus[]): VexStatus {
  return VexStatus.options.find((status) => statuses.includes(status)) ?? "affected";
}

export function vexJudge(
  sbom: Sbom,
  statements: readonly Statement[],
): (ids: Iterable<string>, components: readonly Component[]) => VexStatus {
  if (statements.length === 0) return () => "affected";
  const claims = statements.flatMap((statement) => statement.vulnerabilities.map((id) => ({ id, statement })));
  const byVulnerability = Map.groupBy(claims, ({ id }) => id.toUpperCase());
  const byRef = Map.groupBy(sbom.components, ({ ref }) => ref);
  const dependents = Map.groupBy(sbom.dependencies, ([, to]) => to);
  const purls = new Map<string, ReturnType<typeof parsePurl>>();

  function names(id: string, { ref, purl = "" }: Component): boolean {
    const [, serial, fragment] = /^urn:cdx:([^/]+)\/\d+#(.*)$/.exec(id) ?? [];
    if (serial !== undefined)
      return (
        serial.toLowerCase() === sbom.serial &&
        ref !== undefined &&
        (fragment === ref || percentDecode(fragment ?? "") === ref)
      );
    const [pattern, own] = [id, purl].map((text) => purls.getOrInsertComputed(text, parsePurl));
    return id === ref || (pattern !== undefined && own !== undefined && purlCovers(pattern, own));
  }

  /** Whether something depends on the component, and nothing does except through the product. */
  function liesOnlyWithin({ ref }: Component, isProduct: (candidate: Component) => boolean): boolean {
    const above = new Set([ref]);
    let meetsProduct = false;
    for (const each of above) {
      if (each !== ref && byRef.get(each)?.every(isProduct)) meetsProduct = true;
      else if (!dependents.has(each ?? "")) return false;
      else for (const [from] of dependents.get(each ?? "") ?? []) above.add(from);
    }
    return meetsProduct;
  }

  /** A product is the component itself, or a whole that holds it, in which case its subcomponents narrow it. */
  function isAbout({ id, subcomponents, versions }: Product, status: VexStatus, component: Component): boolean {
    // A range that cannot be judged may show a finding, but not hide one.
    const isListed = ({ version, purl = "" }: Component): boolean => {
      const own = version ?? parsePurl(purl)?.version ?? "";
      return (
        versions?.some((each) =>
          each.startsWith("vers:") ? (versHolds(each, own) ?? !hides(status)) : each === own,
        ) ?? true
      );
    };
    const isProduct = (candidate: Component): boolean => names(id, candidate) && isListed(candidate);
    const isWhole = sbom.roots.length > 0 && sbom.roots.every(isProduct);
    if (subcomponents.length === 0) return isWhole || isProduct(component);
    return subcomponents.some((part) => names(part, component)) && (isWhole || liesOnlyWithin(component, isProduct));
  }

  return (ids, components) => {
    const said = [...ids]
      .flatMap((id) => byVulnerability.get(id.toUpperCase()) ?? [])
      .map(({ statement }) => statement);
    const statusOf = (component: Component): VexStatus => {
      const relevant = said.filter(({ products, status }) =>
        products.some((product) => isAbout(product, status, component)),
      );
      const newest = relevant.reduce((latest, { time }) => Math.max(latest, time), Number.NEGATIVE_INFINITY);
      return leastHiding(relevant.filter(({ time }) => time === newest).map(({ status }) => status));
    };
    return leastHiding(components.map(statusOf));
  };
}
