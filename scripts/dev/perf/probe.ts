/** One measurement of `make perf`. To add another, write a module like those beside this one and list it in perf.ts. */
import type { Host } from "../../../lib/host/host.ts";
import type { Gate } from "../../../lib/measure/gates.ts";

export interface Probe {
  name: string;
  description: string;
  /** `notes` are the figures behind the gates, one to a line. */
  measure(host: Host): Promise<{ notes: string[]; gates: Gate[] }>;
}
