/** What people see beside results: colour, and the progress of long work. Neither reaches a pipe unless asked for. */
import { isatty } from "node:tty";
import { styleText } from "node:util";
import type { FileView } from "../file-view.ts";
import { type Paint, unpainted } from "../paint.ts";
import { printable } from "../printable.ts";
import { showStatus, writeStderr } from "./output.ts";

/** They pass into the sandbox without a grant, and no job sees them. */
export const TERMINAL_VARIABLES = ["FORCE_COLOR", "NO_COLOR", "TERM"];

/** Says what is being done now, and how much of it is done. */
export type Progress = (activity: string, done?: number, total?: number) => void;

const REDRAW_MS = 100;
const LOG_MS = 5000;
/** An earlier estimate of the time left would be mostly start-up. */
const ESTIMATE_AFTER_MS = 3000;

function isCapable(descriptor: number): boolean {
  return isatty(descriptor) && process.env.TERM !== "dumb";
}

/** For standard output. As in Node, `FORCE_COLOR` outranks `NO_COLOR`. */
export function choosePaint(): Paint {
  const { FORCE_COLOR, NO_COLOR } = process.env;
  const isWanted = FORCE_COLOR ? !["0", "false"].includes(FORCE_COLOR) : !NO_COLOR && isCapable(1);
  return isWanted ? (colour, text) => styleText(colour, text, { validateStream: false }) : unpainted;
}

function timeLeft(ms: number): string {
  return `, about ${ms < 100_000 ? `${Math.ceil(ms / 1000)} s` : `${Math.round(ms / 60_000)} min`} left`;
}

/** Shows a new activity and its end at once, and a count between them no more often than `intervalMs`. */
export function meter(show: (line: string) => void, intervalMs: number, now: () => number): Progress {
  let current = { activity: "", startedMs: 0, startedAt: 0, shownMs: 0 };
  return (activity, done, total) => {
    const ms = now();
    if (activity !== current.activity) current = { activity, startedMs: ms, startedAt: done ?? 0, shownMs: ms };
    else if (ms - current.shownMs < intervalMs && (total === undefined || done !== total)) return;
    current.shownMs = ms;
    const [elapsed, advance, left] = [
      ms - current.startedMs,
      (done ?? 0) - current.startedAt,
      (total ?? 0) - (done ?? 0),
    ];
    const estimate =
      elapsed >= ESTIMATE_AFTER_MS && advance > 0 && left > 0 ? timeLeft((elapsed / advance) * left) : "";
    const amount = done === undefined ? "" : `: ${done}${total === undefined ? "" : ` of ${total}`}`;
    show(printable(`${activity}${amount}${estimate}`));
  };
}

/** On standard error: one line that a terminal redraws, or plain lines elsewhere if `isWanted`. */
export function chooseProgress(isWanted: boolean | undefined): Progress {
  const now = (): number => performance.now();
  if (isWanted !== false && isCapable(2)) return meter(showStatus, REDRAW_MS, now);
  return isWanted ? meter((line) => writeStderr(`${line}\n`), LOG_MS, now) : () => {};
}

/** An engine knows no host, so its progress is the count of the files that it reads. */
export function countingReads(files: FileView, progress: Progress, activity: string): FileView {
  let count = 0;
  return {
    ...files,
    read(path) {
      progress(`${activity}, files read`, ++count);
      return files.read(path);
    },
  };
}
