/** The benchmark's absolute targets. This file imports nothing, so that `--help` can show them cheaply. */

export interface Thresholds {
  precision: number;
  recall: number;
  /** Without it, what `precision` and `recall` imply, to the whole percent below. */
  f1?: number;
  determinism: number;
  ttfrpMs: number;
}

/** What any analyzer is held to. */
export const TARGETS: Thresholds = { precision: 0.95, recall: 0.9, determinism: 1, ttfrpMs: 500 };

/** What Assay aims for on its own corpus. */
export const OWN_TARGETS: Thresholds = { ...TARGETS, ttfrpMs: 100 };
