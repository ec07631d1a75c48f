/** SPDX 2.2 and 2.3 in JSON, and SPDX 3.0 in its JSON-LD serialization. */
import { z } from "zod";
import type { Component, Sbom } from "./component.ts";
import { listOf, Text } from "./export.ts";

export const Spdx2 = z.object({
  spdxVersion: z.string().regex(/^SPDX-2\.[23]/, "expected SPDX-2.2 or SPDX-2.3"),
  documentDescribes: listOf(z.string()),
  packages: listOf(
    z.object({
      SPDXID: Text,
      name: z.string(),
      versionInfo: Text,
      primaryPackagePurpose: Text,
      sourceInfo: Text,
      externalRefs: listOf(z.object({ referenceType: z.string(), referenceLocator: z.string() })),
    }),
  ),
  relationships: listOf(
    z.object({ spdxElementId: z.string(), relationshipType: z.string(), relatedSpdxElement: z.string() }),
  ),
});

const Element = z.object({
  type: Text,
  spdxId: Text,
  name: Text,
  software_packageVersion: Text,
  software_packageUrl: Text,
  software_primaryPurpose: Text,
  externalIdentifier: listOf(z.object({ externalIdentifierType: z.string(), identifier: z.string() })),
  rootElement: listOf(z.unknown()),
  relationshipType: Text,
  from: z.unknown().optional(),
  to: listOf(z.unknown()),
});

export const Spdx3 = z.object({ "@graph": z.array(Element) });

/** An element is named by its id, or is written out in place. */
const idOf = (element: unknown): string =>
  typeof element === "string" ? element : (Element.safeParse(element).data?.spdxId ?? "");

/** A package may have several purls, in no order, and is then one component for each. */
function withEachPurl(component: Omit<Component, "purl" | "nested">, purls: readonly string[]): Component[] {
  return (purls.length > 0 ? [...new Set(purls)].sort() : [undefined]).map((purl) => ({
    ...component,
    purl,
    nested: false,
  }));
}

function sbomOf(
  components: Component[],
  described: readonly unknown[],
  dependencies: Sbom["dependencies"],
): Omit<Sbom, "format"> {
  const refs = new Set(described);
  return { serial: undefined, roots: components.filter(({ ref }) => refs.has(ref)), components, dependencies };
}

export function fromSpdx2({ documentDescribes, packages, relationships }: z.infer<typeof Spdx2>): Omit<Sbom, "format"> {
  const components = packages.flatMap(
    ({ SPDXID: ref, name, versionInfo: version, primaryPackagePurpose, sourceInfo, externalRefs }) => {
      const source = /^built package from: (\S+) (\S+)$/
        .exec(sourceInfo ?? "")
        ?.slice(1)
        .join("@");
      const purls = externalRefs
        .filter(({ referenceType }) => referenceType.trim().toLowerCase() === "purl")
        .map(({ referenceLocator }) => referenceLocator);
      return withEachPurl(
        { ref, name, version, source, isOperatingSystem: /^OPERATING.SYSTEM$/.test(primaryPackagePurpose ?? "") },
        purls,
      );
    },
  );
  const described = relationships
    .filter(({ relationshipType }) => relationshipType === "DESCRIBES")
    .map(({ relatedSpdxElement }) => relatedSpdxElement);
  const dependencies = relationships.flatMap(
    ({ spdxElementId: from, relationshipType: type, relatedSpdxElement: to }): Sbom["dependencies"] => {
      if (/^(DEPENDS_ON|CONTAINS|(STATIC|DYNAMIC)_LINK)$/.test(type)) return [[from, to]];
      return /DEPENDENCY_OF$|^CONTAINED_BY$/.test(type) ? [[to, from]] : [];
    },
  );
  return sbomOf(components, [...documentDescribes, ...described], dependencies);
}

export function fromSpdx3({ "@graph": graph }: z.infer<typeof Spdx3>): Omit<Sbom, "format"> {
  const components = graph
    .filter(({ type }) => type?.endsWith("Package"))
    .flatMap((element) => {
      const {
        spdxId: ref,
        name = "",
        software_packageVersion: version,
        software_packageUrl,
        externalIdentifier,
      } = element;
      const purls = externalIdentifier
        .filter(({ externalIdentifierType }) => externalIdentifierType === "packageUrl")
        .map(({ identifier }) => identifier);
      const isOperatingSystem = element.software_primaryPurpose === "operatingSystem";
      return withEachPurl({ ref, name, version, source: undefined, isOperatingSystem }, [
        ...purls,
        ...(software_packageUrl ? [software_packageUrl] : []),
      ]);
    });
  const dependencies = graph
    .filter(({ relationshipType = "" }) =>
      /^(dependsOn|contains|has(Static|Dynamic)Link|has(Optional|Provided)Dependency)$/.test(relationshipType),
    )
    .flatMap(({ from, to }) => to.map((each): [string, string] => [idOf(from), idOf(each)]));
  return sbomOf(
    components,
    graph.flatMap(({ rootElement }) => rootElement),
    dependencies,
  );
}
