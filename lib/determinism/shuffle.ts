/**
 * Seeded shuffles that keep a document's meaning: every object's keys, and only the lists whose order says nothing.
 * Statements that contradict each other keep their relative order, since scanners rightly break such ties by position.
 */
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { isElement, localName, type XmlElement } from "../inventory/cyclonedx.ts";
import type { Feed } from "../inventory/feed.ts";
import { parseXml } from "../inventory/sbom.ts";
import type { Vex } from "../inventory/vex.ts";
import type { Source, Subject, Texts } from "./subject.ts";

const CYCLONEDX = ["components", "dependencies", "dependsOn", "hashes", "licenses", "properties"];

const UNORDERED = {
  "cyclonedx-json": CYCLONEDX,
  "cyclonedx-xml": [...CYCLONEDX, "dependency"],
  "spdx-2": ["packages", "relationships", "externalRefs"],
  "spdx-3": ["@graph", "element", "to", "externalIdentifier"],
  openvex: ["products", "subcomponents", "aliases"],
  cyclonedx: [...CYCLONEDX, "affects"],
  csaf: [
    "branches",
    "full_product_names",
    "relationships",
    "known_affected",
    "known_not_affected",
    "fixed",
    "product_ids",
  ],
};

export const statementsField = ({ format }: Vex): string => (format === "openvex" ? "statements" : "vulnerabilities");

type Mix = <Item>(items: Item[]) => Item[];

/** Fisher and Yates's shuffle, in place. */
function mixer(seed: number): Mix {
  const random = xoroshiro128plus(Bun.hash.xxHash32(`${seed}`));
  random.jump();
  return (items) => {
    for (let at = items.length - 1; at > 0; at--) {
      const other = uniformInt(random, 0, at);
      [items[at], items[other]] = [items[other] as (typeof items)[0], items[at] as (typeof items)[0]];
    }
    return items;
  };
}

function mixJson(value: unknown, unordered: readonly string[], mix: Mix, key = ""): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (!Array.isArray(value))
    return Object.fromEntries(
      mix(Object.entries(value)).map(([name, item]) => [name, mixJson(item, unordered, mix, name)]),
    );
  const items = value.map((item) => mixJson(item, unordered, mix));
  return unordered.includes(key) ? mix(items) : items;
}

function mixXml(element: XmlElement, mix: Mix): XmlElement {
  const children = element.children.map((child) => (isElement(child) ? mixXml(child, mix) : child));
  return {
    name: element.name,
    attributes: Object.fromEntries(mix(Object.entries(element.attributes))),
    children: UNORDERED["cyclonedx-xml"].includes(localName(element)) ? mix(children) : children,
  };
}

/** The positions of statements that give one vulnerability two statuses at once, by any of its ids. Products are not told apart. */
function contradictory({ format, statements }: Vex, feed: Feed): Set<number> {
  // Only OpenVEX orders statements by their time.
  const claims = statements.flatMap((statement) =>
    statement.vulnerabilities.map((id) => ({
      about: `${feed.nameOf(id).toUpperCase()} ${format === "openvex" ? statement.time : ""}`,
      statement,
    })),
  );
  const disputed = [...Map.groupBy(claims, ({ about }) => about).values()].filter(
    (group) => new Set(group.map(({ statement }) => statement.status)).size > 1,
  );
  return new Set(disputed.flat().map(({ statement }) => statement.position));
}

function mixVex(vex: Source<Vex>, feed: Feed, mix: Mix): string {
  const document = mixJson(JSON.parse(vex.text), UNORDERED[vex.format], mix) as Record<string, unknown[]>;
  const statements = document[statementsField(vex)] ?? [];
  const pinned = contradictory(vex, feed);
  const inOrder = [...pinned].sort((a, b) => a - b).values();
  document[statementsField(vex)] = mix([...statements.keys()]).map(
    (position) => statements[pinned.has(position) ? (inOrder.next().value as number) : position],
  );
  return JSON.stringify(document);
}

export function shuffle({ sbom, vex }: Subject, seed: number, feed: Feed): Texts {
  const mix = mixer(seed);
  return {
    sbom:
      sbom.format === "cyclonedx-xml"
        ? Bun.XML.stringify(mixXml(parseXml(sbom.text, sbom.name), mix))
        : JSON.stringify(mixJson(JSON.parse(sbom.text), UNORDERED[sbom.format], mix)),
    vex: vex.map((each) => mixVex(each, feed, mix)),
  };
}
