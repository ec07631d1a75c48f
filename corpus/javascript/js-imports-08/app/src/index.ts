export * from "records";
export { shout } from "./format.ts";
