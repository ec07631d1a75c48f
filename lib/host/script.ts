/**
 * The script framework: a file in `scripts/` declares a command's flags, its permissions and what it runs.
 *
 * Everything up to `run` happens twice, outside the sandbox and then inside it, and also serves `--help`. So a script
 * imports its job, and zod, dynamically inside `run`, and `permissions` has no side effect.
 */
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { AssayError } from "../error.ts";
import { printable, printableJson, printableLines } from "../printable.ts";
import { SOURCE_COMMIT } from "../version.ts";
import { deliverSignals } from "./cleanup.ts";
import type { Grants } from "./documents.ts";
import { combine, type Permissions, resolveGrants } from "./grants.ts";
import { createHost, type Host } from "./host.ts";
import { nativePlatform } from "./native.ts";
import { eraseStatus, writeError, writeStderr, writeStdout } from "./output.ts";
import { enterSandbox } from "./sandbox.ts";
import { Exit, type ExitStatus } from "./status.ts";
import { choosePaint, chooseProgress } from "./terminal.ts";
import { addHelp, addSuggestions, checkCommandWords, deferRequiredFlags, fullName, type Help } from "./usage.ts";

export { Exit, type ExitStatus, worstStatus } from "./status.ts";

/** A script's flags and arguments by their camel-case names, and the chosen format. */
export type Invoked<Options, Format extends string = never> = Options & { format: "text" | "json" | Format };

interface Naming extends Help {
  name: string;
  description: string;
  subcommands?: readonly Script[];
}

interface Action<Options, Format extends string> {
  /** Formats beyond `text` and `json`. */
  formats?: readonly Format[];
  /** Declares arguments and flags on commander's command. */
  flags?(command: Command): void;
  permissions(options: Invoked<Options, Format>): Permissions | Promise<Permissions>;
  run(options: Invoked<Options, Format>, host: Host): ExitStatus | Promise<ExitStatus>;
}

type Choose = (action: () => Promise<ExitStatus>) => void;

export interface Script {
  readonly name: string;
  /** Fills in commander's command. */
  configure(command: Command, choose: Choose): void;
}

interface CommonFlags {
  progress?: boolean;
  permissions?: true;
  allowRead?: string[];
  allowWrite?: string[];
  allowRun?: string[];
  allowEnv?: string[];
  allowNet?: true;
}

/** commander's parser for a value that must be given. An unset shell variable would otherwise name the working directory. */
export function nonEmpty(value: string): string {
  if (value === "") throw new InvalidArgumentError("It must not be empty.");
  return value;
}

/** commander's parser for a flag that may be repeated. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, nonEmpty(value)];
}

function addCommonFlags(command: Command, formats: readonly string[]): void {
  command
    .addOption(new Option("--format <format>", "output format").choices(["text", "json", ...formats]).default("text"))
    .option("--progress", "show progress on standard error (default: on a terminal)")
    .option("--no-progress", "show none")
    .optionsGroup("Sandbox:")
    .option("--permissions", "print what the command may do, and do nothing else")
    .option("--allow-read <path>", "also read this file or folder (repeatable)", collect)
    .option("--allow-write <path>", "also write this file or folder (repeatable)", collect)
    .option("--allow-run <program>", "also run this program (repeatable)", collect)
    .option("--allow-env <name>", "also see this variable (repeatable)", collect)
    .option("--allow-net", "also use the network");
}

function widen(
  declared: Permissions,
  { allowRead, allowWrite, allowRun, allowEnv, allowNet }: CommonFlags,
): Permissions {
  return combine(declared, { read: allowRead, write: allowWrite, run: allowRun, env: allowEnv, net: allowNet });
}

async function describeGrants(command: Command, grants: Grants, format: string): Promise<string> {
  if (format === "json") {
    const { formatDocument } = await import("../evidence/document.ts");
    const { PERMISSIONS_SCHEMA, PermissionsReport } = await import("./documents.ts");
    return printableJson(
      formatDocument(PermissionsReport, { schema: PERMISSIONS_SCHEMA, command: fullName(command), ...grants }),
    );
  }
  const lines = Object.entries(grants).flatMap(([kind, granted]) => {
    const values = Array.isArray(granted) ? granted : granted ? ["yes"] : [];
    return (values.length > 0 ? values : ["none"]).map((value) => `${kind.padEnd(5)}  ${printable(value)}\n`);
  });
  return lines.join("");
}

function parsedOptions(command: Command): Record<string, unknown> {
  const options = { ...command.opts() };
  for (const [index, argument] of command.registeredArguments.entries()) {
    options[argument.name().replace(/-(.)/g, (_, letter: string) => letter.toUpperCase())] =
      command.processedArgs[index];
  }
  return options;
}

async function perform<Options, Format extends string>(
  action: Action<Options, Format>,
  command: Command,
): Promise<ExitStatus> {
  // commander has checked the flags; only the script knows their types.
  const options = parsedOptions(command) as Invoked<Options, Format> & CommonFlags;
  const permissions = widen(await action.permissions(options), options);
  const grants = resolveGrants(permissions);
  if (options.permissions) {
    writeStdout(await describeGrants(command, grants, options.format));
    return Exit.clean;
  }
  const platform = nativePlatform();
  await enterSandbox(grants, platform);
  const isJson = !["text", "markdown"].includes(options.format);
  return action.run(options, {
    ...createHost(permissions, platform),
    // Bytes are for signing, and stay exact.
    stdout: (content) => writeStdout(isJson && typeof content === "string" ? printableJson(content) : content),
    progress: chooseProgress(options.progress),
    paint: choosePaint(),
  });
}

/** A flag before a subcommand would belong to the parent, whose action does not run. Ignoring it would mislead. */
function refuseParentFlags(parent: Command, child: Command): void {
  const given = parent.options.find((option) => parent.getOptionValueSource(option.attributeName()) === "cli");
  if (given) parent.error(`error: option '${given.long}' must come after '${child.name()}'`);
}

/** Declares a command. Without `run` it only groups its subcommands; with both, it also acts when given none. */
export function defineScript<Options = object, Format extends string = never>(
  definition: Naming | (Naming & Action<Options, Format>),
): Script {
  return {
    name: definition.name,
    configure(command, choose) {
      command.description(definition.description).enablePositionalOptions().hook("preSubcommand", refuseParentFlags);
      addHelp(command, definition);
      addSuggestions(command);
      for (const script of definition.subcommands ?? []) script.configure(command.command(script.name), choose);
      if (!("run" in definition)) return;
      definition.flags?.(command);
      for (const argument of command.registeredArguments)
        if (!argument.variadic) argument.argParser(argument.parseArg ?? nonEmpty);
      addCommonFlags(command, definition.formats ?? []);
      const requireFlags = deferRequiredFlags(command);
      command.action(() => {
        requireFlags();
        choose(() => perform(definition, command));
      });
    },
  };
}

/** The command tree. Parsing with it runs nothing: `choose` receives the action that was asked for. */
export function programOf(script: Script, version: string, choose: Choose = () => {}): Command {
  const program = new Command(script.name)
    .exitOverride()
    .configureOutput({ writeOut: writeStdout, writeErr: (text) => writeStderr(printableLines(text)) })
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .showHelpAfterError("Add --help to see the usage.")
    .version(version)
    .option("--source-commit", "output the commit that this executable was built from")
    .on("option:source-commit", () => {
      writeStdout(`${SOURCE_COMMIT ?? "unknown"}\n`);
      throw new CommanderError(0, "assay.sourceCommit", "");
    });
  script.configure(program, choose);
  return program;
}

function reportFailure(error: unknown): ExitStatus {
  if (error instanceof CommanderError) return error.exitCode === 0 ? Exit.clean : Exit.usage;
  if (error instanceof AssayError) {
    writeError(error);
    return error.fault === "input" ? Exit.usage : Exit.instrument;
  }
  writeStderr(printableLines(`internal error: ${error instanceof Error ? (error.stack ?? error.message) : error}\n`));
  return Exit.instrument;
}

/** Runs `script` as this process's command line, and exits. A first argument equal to `word` is passed over. */
export async function main(script: Script, version: string, word?: string): Promise<never> {
  // Bun would exit 1 for these, which means "a finding".
  for (const event of ["uncaughtException", "unhandledRejection"]) {
    process.on(event, (error: unknown) => process.exit(reportFailure(error)));
  }
  let action = async (): Promise<ExitStatus> => Exit.clean;
  const program = programOf(script, version, (chosen) => {
    action = chosen;
  });
  let status: ExitStatus;
  try {
    const args = process.argv.slice(word !== undefined && process.argv[2] === word ? 3 : 2);
    program.parse(checkCommandWords(program, args), { from: "user" });
    status = await action();
  } catch (error) {
    status = reportFailure(error);
  }
  eraseStatus();
  await deliverSignals();
  process.exit(status);
}
