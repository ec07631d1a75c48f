/** The exit statuses that every command shares. They never depend on the output format. */

export const Exit = {
  /** Clean, or every gate passed. */
  clean: 0,
  /** A finding, or a failed gate. */
  finding: 1,
  /** Bad usage or input. */
  usage: 2,
  /** No finding, but something is undecided. */
  undecided: 3,
  /** An instrument failed, or evidence was refused. */
  instrument: 4,
} as const;
export type ExitStatus = (typeof Exit)[keyof typeof Exit];

/** Those that interrupt a command, which then dies of them. */
export const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const PRECEDENCE: readonly ExitStatus[] = [Exit.usage, Exit.instrument, Exit.finding, Exit.undecided];

/** The status to exit with when several apply. */
export function worstStatus(statuses: readonly ExitStatus[]): ExitStatus {
  return PRECEDENCE.find((status) => statuses.includes(status)) ?? Exit.clean;
}
