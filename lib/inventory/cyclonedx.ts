/** CycloneDX SBOMs, 1.2 to 1.6. XML is put in the JSON's shape, so that one schema reads both. */
import { z } from "zod";
import type { Component, Sbom } from "./component.ts";
import { listOf, Text } from "./export.ts";

const CycloneComponent = z.object({
  "bom-ref": Text,
  type: Text,
  group: Text,
  name: Text,
  version: Text,
  purl: Text,
  properties: listOf(z.object({ name: z.string(), value: Text })),
  get components(): z.ZodOptional<z.ZodNullable<z.ZodArray<typeof CycloneComponent>>> {
    return z.array(CycloneComponent).nullish();
  },
});
type CycloneComponent = z.infer<typeof CycloneComponent>;

export const CycloneDx = z.object({
  specVersion: z.string().regex(/^1\.[2-7]$/, "expected a version from 1.2 to 1.7"),
  serialNumber: Text,
  metadata: z.object({ timestamp: Text, component: CycloneComponent.nullish() }).nullish(),
  components: listOf(CycloneComponent),
  dependencies: listOf(z.object({ ref: z.string(), dependsOn: listOf(z.string()) })),
});

/** Trivy and syft each keep it in properties of their own. */
function sourceOf({ properties }: CycloneComponent): string | undefined {
  if (properties.length === 0) return undefined;
  const property = (wanted: string): string | undefined => properties.find(({ name }) => name === wanted)?.value;
  const [name, epoch, version, release] = ["Name", "Epoch", "Version", "Release"].map((part) =>
    property(`aquasecurity:trivy:Src${part}`),
  );
  const source = name ?? property("syft:metadata:source");
  const full = version
    ? `${epoch ? `${epoch}:` : ""}${version}${release ? `-${release}` : ""}`
    : property("syft:metadata:sourceVersion");
  return source && (full ? `${source}@${full}` : source);
}

function flatten(component: CycloneComponent, nested: boolean): Component[] {
  const { "bom-ref": ref, type, group, name = "", version, purl, components } = component;
  const own = {
    ref,
    name: group ? `${group}/${name}` : name,
    version,
    purl,
    isOperatingSystem: type === "operating-system",
    nested,
    source: sourceOf(component),
  };
  return [own, ...(components ?? []).flatMap((child) => flatten(child, true))];
}

export function fromCycloneDx({
  serialNumber,
  metadata,
  components,
  dependencies,
}: z.infer<typeof CycloneDx>): Omit<Sbom, "format"> {
  const described = metadata?.component ? flatten(metadata.component, false) : [];
  return {
    serial: serialNumber?.replace(/^urn:uuid:/, "").toLowerCase(),
    roots: described.slice(0, 1),
    components: [...described, ...components.flatMap((component) => flatten(component, false))],
    dependencies: dependencies.flatMap(({ ref, dependsOn }) => dependsOn.map((to): [string, string] => [ref, to])),
  };
}

export type XmlElement = Bun.XML.Node;

export const isElement = (child: XmlElement["children"][number]): child is XmlElement =>
  typeof child === "object" && "name" in child;
export const localName = ({ name }: XmlElement): string => name.slice(name.indexOf(":") + 1);

function childrenOf(element: XmlElement | undefined, ...path: string[]): XmlElement[] {
  return path.reduce(
    (level, name) =>
      level.flatMap(({ children }) => children.filter(isElement).filter((child) => localName(child) === name)),
    element ? [element] : [],
  );
}

const textOf = (element: XmlElement | undefined): string | undefined =>
  element?.children.filter((child) => typeof child === "string").join("");

function componentFromXml(element: XmlElement): object {
  const fields = ["group", "name", "version", "purl"].map((name) => [name, textOf(childrenOf(element, name)[0])]);
  return {
    ...element.attributes,
    ...Object.fromEntries(fields),
    properties: childrenOf(element, "properties", "property").map((property) => ({
      name: property.attributes.name,
      value: textOf(property),
    })),
    components: childrenOf(element, "components", "component").map(componentFromXml),
  };
}

function dependenciesFromXml(element: XmlElement): object[] {
  const children = childrenOf(element, "dependency");
  return [
    { ref: element.attributes.ref, dependsOn: children.map(({ attributes }) => attributes.ref) },
    ...children.flatMap(dependenciesFromXml),
  ];
}

/** Undefined unless the root is CycloneDX's. */
export function cycloneDxFromXml(root: XmlElement): object | undefined {
  const specVersion = Object.values(root.attributes)
    .map((value) => /^https?:\/\/cyclonedx\.org\/schema\/bom\/([\d.]+)$/.exec(value)?.[1])
    .find(Boolean);
  if (localName(root) !== "bom" || !specVersion) return undefined;
  return {
    specVersion,
    serialNumber: root.attributes.serialNumber,
    metadata: { component: childrenOf(root, "metadata", "component").map(componentFromXml)[0] },
    components: childrenOf(root, "components", "component").map(componentFromXml),
    dependencies: childrenOf(root, "dependencies", "dependency").flatMap(dependenciesFromXml),
  };
}
