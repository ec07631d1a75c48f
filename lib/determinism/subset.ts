/** Cuts a subject down to some of its components and statements, and drops what referred to the rest. */
import { isElement, localName, type XmlElement } from "../inventory/cyclonedx.ts";
import { parseXml } from "../inventory/sbom.ts";
import { statementsField } from "./shuffle.ts";
import { type Subject, sbomSource, vexSource } from "./subject.ts";

/** A component or a statement, which a reproducer keeps or leaves out. */
export interface Part {
  /** Zero for the SBOM, and then each VEX document. */
  document: number;
  position: number;
  /** Its own JSON or XML, to search for a name in. */
  text: string;
}

type Json = Record<string, unknown>;
/** Called for each part in document order, children before their parent. */
type Keep = (text: string) => boolean;

const listIn = (value: unknown): Json[] => (Array.isArray(value) ? value : []);

/** A parent stays while any of its children does. */
function cutComponents(holder: Json, keep: Keep, dropped: Set<unknown>): void {
  if (!holder.components) return;
  holder.components = listIn(holder.components).filter((component) => {
    cutComponents(component, keep, dropped);
    const stays =
      keep(JSON.stringify({ ...component, components: undefined })) || listIn(component.components).length > 0;
    if (!stays) dropped.add(component["bom-ref"]);
    return stays;
  });
}

/** Drops each reference to what is gone, and each entry of a list that is about it. */
function withoutReferences(value: unknown, dropped: ReadonlySet<unknown>): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (!Array.isArray(value))
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, withoutReferences(item, dropped)]));
  const isGone = (item: Json): boolean =>
    [item, item?.ref, item?.spdxElementId, item?.relatedSpdxElement, item?.from].some(
      (id) => typeof id === "string" && dropped.has(id),
    );
  return value.filter((item) => !isGone(item)).map((item) => withoutReferences(item, dropped));
}

function cutJson({ format, text }: Subject["sbom"], keep: Keep): string {
  const document: Json = JSON.parse(text);
  const dropped = new Set<unknown>();
  const cutList = (field: string, id: string, isPart = (_: Json): boolean => true): void => {
    if (!document[field]) return;
    document[field] = listIn(document[field]).filter(
      (item) => !isPart(item) || keep(JSON.stringify(item)) || !dropped.add(item[id]),
    );
  };
  if (format === "cyclonedx-json") cutComponents(document, keep, dropped);
  else if (format === "spdx-3") cutList("@graph", "spdxId", ({ type }) => /(Package|File)$/.test(`${type}`));
  else for (const field of ["packages", "files"]) cutList(field, "SPDXID");
  return `${JSON.stringify(withoutReferences(document, dropped), null, 2)}\n`;
}

function cutXml({ name, text }: Subject["sbom"], keep: Keep): string {
  const dropped = new Set<unknown>();
  const holds = (element: XmlElement): boolean =>
    element.children.some((child) => isElement(child) && (localName(child) === "component" || holds(child)));
  const cut = (element: XmlElement): XmlElement => {
    const children = element.children.flatMap((child): XmlElement["children"] => {
      if (!isElement(child)) return typeof child === "string" && child.trim() === "" ? [] : [child];
      const left = localName(child) === "metadata" ? child : cut(child);
      if (localName(left) === "dependency" && dropped.has(left.attributes.ref)) return [];
      if (localName(left) !== "component" || keep(Bun.XML.stringify(left)) || holds(left)) return [left];
      dropped.add(left.attributes["bom-ref"]);
      return [];
    });
    return { ...element, children };
  };
  return `${Bun.XML.stringify(cut(parseXml(text, name)))}\n`;
}

/** A VEX document with no statement left is left out. */
export function subset({ sbom, vex }: Subject, keep: (part: Part) => boolean): Subject {
  const keeper = (document: number): Keep => {
    let position = 0;
    return (text) => keep({ document, position: position++, text });
  };
  const text = sbom.format === "cyclonedx-xml" ? cutXml(sbom, keeper(0)) : cutJson(sbom, keeper(0));
  return {
    sbom: sbomSource(sbom.name, Buffer.from(text)),
    vex: vex.flatMap((each, at) => {
      const [document, keeps] = [JSON.parse(each.text), keeper(at + 1)];
      const statements = listIn(document[statementsField(each)]).filter((statement) =>
        keeps(JSON.stringify(statement)),
      );
      if (statements.length === 0) return [];
      return vexSource(
        each.name,
        Buffer.from(`${JSON.stringify({ ...document, [statementsField(each)]: statements }, null, 2)}\n`),
      );
    }),
  };
}

export function partsOf(subject: Subject): Part[] {
  const parts: Part[] = [];
  subset(subject, (part) => parts.push(part) > 0);
  return parts;
}
