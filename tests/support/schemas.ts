/** Checks against the published schemas. Each gives null for a document that fits. */
import { readFileSync } from "node:fs";
import Ajv from "ajv";
import Ajv2020 from "ajv/dist/2020";
import addFormats from "ajv-formats";
import { testData } from "./data.ts";

const published = (path: string) => JSON.parse(readFileSync(testData("standards", path), "utf8"));

function errorsOf(ajv, schema: object, document: unknown) {
  const validate = addFormats(ajv).compile(schema);
  return validate(document) ? null : validate.errors;
}

export function openVexErrors(document: unknown) {
  const ajv = new Ajv2020({ strict: false, formats: { iri: (text) => URL.canParse(text) && !/\s/.test(text) } });
  return errorsOf(ajv, published("openvex/openvex_json_schema.json"), document);
}

export function sarifErrors(log: unknown) {
  // The schema is of draft 4, which differs here in these two keywords alone.
  const { $schema: _, id: __, ...schema } = published("sarif/sarif-schema-2.1.0.json");
  return errorsOf(new Ajv({ strict: false, unicodeRegExp: false }), schema, log);
}
