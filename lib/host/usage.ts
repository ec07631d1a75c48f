/** Help and usage errors, beyond what commander gives: examples, and suggestions for whatever was mistyped. */
import type { Command } from "commander";
import { nearMatches } from "../near-matches.ts";
import { inspect } from "./paths.ts";

export interface Help {
  /** Shell commands, by what they do. */
  examples?: Readonly<Record<string, string>>;
  /** Ends the help, and is wrapped to fit it. */
  notes?: string;
}

export function fullName(command: Command): string {
  return command.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();
}

/** A command and all beneath it. */
export function commandsOf(command: Command): Command[] {
  return [command, ...command.commands.flatMap(commandsOf)];
}

export function addHelp(command: Command, { examples = {}, notes }: Help): void {
  command.addHelpText("after", () => {
    const shown = Object.entries(examples).map(([purpose, lines]) => `# ${purpose}\n${lines}`.replace(/^/gm, "  "));
    const width = command.configureOutput().getOutHelpWidth?.() ?? 80;
    const parts = [
      shown.length > 0 && `Examples:\n${shown.join("\n\n")}`,
      notes && command.createHelp().boxWrap(notes, width),
    ];
    return `\n${parts.filter(Boolean).join("\n\n")}`;
  });
}

/** The names that start with the one typed, or else are near it. */
function similar(typed: string, names: readonly string[]): string[] {
  const begun = typed === "" ? [] : names.filter((name) => name.startsWith(typed.toLowerCase()));
  return begun.length > 0 ? begun : nearMatches(typed, names);
}

const suggest = (names: readonly string[]): string =>
  names.length > 0 ? `(Did you mean ${names.join(" or ")}?)\n` : "";

/** commander itself misses a flag that has a value attached, one dash or only its beginning, and every choice. */
function suggestionFor(command: Command, message: string): string {
  const [, flag] = /^error: unknown option '-+([^=']{2,})/.exec(message) ?? [];
  if (flag !== undefined) {
    const flagsOf = (each: Command): string[] =>
      each
        .createHelp()
        .visibleOptions(each)
        .flatMap((option) => option.name());
    const own = similar(flag, flagsOf(command));
    if (own.length > 0) return suggest(own.map((name) => `--${name}`));
    const isMisplaced = commandsOf(command).some((each) => flagsOf(each).includes(flag));
    return isMisplaced ? "(It belongs to a subcommand, and comes after that.)\n" : "";
  }
  const [, value, choices] = /(?:argument|value) '(.*)' is invalid.* Allowed choices are (.*)\.$/m.exec(message) ?? [];
  return value !== undefined && choices ? suggest(similar(value, choices.split(", "))) : "";
}

export function addSuggestions(command: Command): void {
  command.configureOutput({
    outputError(message, write) {
      const own = suggestionFor(command, message);
      write(own ? message.replace(/^\(Did you mean .*\n/m, "") + own : message);
    },
  });
}

/**
 * commander looks for required flags before unknown ones, and so would call a mistyped flag missing.
 * The returned function makes that check instead, once all else has parsed.
 */
export function deferRequiredFlags(command: Command): () => void {
  const required = command.options.filter((option) => option.mandatory);
  for (const option of required) option.makeOptionMandatory(false).description += " (required)";
  return () => {
    const missing = required.find((option) => command.getOptionValue(option.attributeName()) === undefined);
    if (missing) command.error(`error: required option '${missing.flags}' not specified`);
  };
}

/** Refuses a mistyped command before its flags can be blamed, and turns `help A B` into `A B --help`. */
export function checkCommandWords(command: Command, [word, ...rest]: readonly string[]): string[] {
  if (word === undefined) return [];
  if (word.startsWith("-") || command.commands.length === 0) return [word, ...rest];
  const chosen = command.commands.find((each) => each.name() === word);
  if (chosen) return [word, ...checkCommandWords(chosen, rest)];

  const takesArguments = command.registeredArguments.length > 0;
  if (takesArguments && inspect(word)) return [word, ...rest];
  if (word === "help") return [...checkCommandWords(command, rest), "--help"];
  const near = similar(
    word,
    command.commands.map((each) => each.name()),
  );
  if (takesArguments && near.length === 0) return [word, ...rest];
  const deeper = command.commands.flatMap(commandsOf).filter((each) => each.name() === word);
  const names = deeper.length > 0 ? deeper.map((each) => fullName(each).slice(fullName(command).length + 1)) : near;
  return command.error(`error: unknown command '${word}'\n${suggest(names)}`.trimEnd());
}
