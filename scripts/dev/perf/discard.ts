/**
 * Runs its arguments with standard output sent nowhere. The supervisor, which runs this, collects output through a
 * pipe, and that would slow a command in proportion to how much it prints.
 */
import { spawn } from "bun";

process.exitCode = await spawn(process.argv.slice(2), { stdio: ["ignore", "ignore", "inherit"] }).exited;
