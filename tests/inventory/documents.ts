/** Small SBOMs, VEX documents and OSV records. */
import { Feed, readAdvisories } from "../../lib/inventory/feed.ts";

export const bytes = (value: unknown): Uint8Array =>
  Buffer.from(typeof value === "string" ? value : JSON.stringify(value));

/** Scores 7.5. */
export const VECTOR = "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:H";

export function record(id: string, ecosystem: string, name: string, events: object[], more = {}) {
  return {
    id,
    modified: "2020-01-01T00:00:00Z",
    affected: [{ package: { ecosystem, name }, ranges: [{ type: "ECOSYSTEM", events }] }],
    ...more,
  };
}
export const before = (fixed: string) => [{ introduced: "0" }, { fixed }];
export const scored = (score = VECTOR) => ({ severity: [{ type: "CVSS_V3", score }] });

export const feedOf = (...records: object[]): Feed =>
  new Feed(readAdvisories(records.map((each, at) => [`${at}.json`, bytes(each)])));

export function component(purl: string, more = {}) {
  const [, name, version] = /^pkg:\w+\/([^@]+)(?:@([^?]+))?/.exec(purl);
  return { "bom-ref": purl, type: "library", name, version, purl, ...more };
}

export function cyclonedx(components: (string | object)[], more = {}) {
  return {
    bomFormat: "CycloneDX",
    specVersion: "1.5",
    version: 1,
    components: components.map((each) => (typeof each === "string" ? component(each) : each)),
    ...more,
  };
}

export function statement(name: string, product: string | object, status: string, more = {}) {
  return {
    vulnerability: { name },
    products: [typeof product === "string" ? { "@id": product } : product],
    status,
    ...more,
  };
}

export function openvex(...statements: object[]) {
  return {
    "@context": "https://openvex.dev/ns/v0.2.0",
    "@id": "urn:test",
    author: "Test",
    timestamp: "2020-01-01T00:00:00Z",
    version: 1,
    statements,
  };
}
