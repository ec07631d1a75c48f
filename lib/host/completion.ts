/**
 * Completion scripts for bash, zsh and fish, written from the command tree. They start no program.
 * A value's placeholder says whether it is a path. Names and choices are our own plain words, and need no quoting.
 */
import type { Argument, Command, Option } from "commander";
import { z } from "zod";
import { formatDocument } from "../evidence/document.ts";
import { commandsOf, fullName } from "./usage.ts";

const COMPLETION_SCHEMA = "assay.completion/v1";
export const Completion = z.object({ schema: z.literal(COMPLETION_SCHEMA), shell: z.string(), script: z.string() });

/** What may be typed: one of some choices, a path, or anything. */
type Value = readonly string[] | "file" | "folder" | "text";

interface Named {
  name: string;
  description: string;
}

interface Entry {
  /** Such as `assay bench run`. */
  path: string;
  subcommands: Named[];
  flags: (Named & { value: Value | undefined })[];
  /** An argument, or a further value of a flag that takes several. */
  operand: Value | undefined;
}

function flagValue({ flags, required, argChoices }: Option): Value | undefined {
  if (!required) return undefined;
  if (argChoices) return argChoices;
  if (/<(folder|dir)s?\b/.test(flags)) return "folder";
  return /[<|](file|path|feed|program)s?\b/.test(flags) ? "file" : "text";
}

const operandValue = (argument: Argument): Value =>
  argument.argChoices ?? (argument.name() === "folder" ? "folder" : "file");

function entryOf(command: Command): Entry {
  const [first] = command.registeredArguments;
  return {
    path: fullName(command),
    subcommands: command.commands.map((each) => ({ name: each.name(), description: each.description() })),
    flags: command
      .createHelp()
      .visibleOptions(command)
      .map((option) => ({
        name: option.name(),
        description: option.description,
        value: flagValue(option),
      })),
    operand: first ? operandValue(first) : command.options.some(({ variadic }) => variadic) ? "file" : undefined,
  };
}

const posixQuote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
const fishQuote = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;
const pathPatterns = (entries: Entry[]): string => entries.map(({ path }) => `'${path}'`).join(" | ");

function bash(program: string, entries: Entry[]): string {
  const offer = (value: Value | undefined): string =>
    typeof value === "object"
      ? `words+=' ${value.join(" ")}'`
      : { file: "paths=default", folder: "paths=dirnames", text: ":" }[value ?? "text"];
  const cases = entries.flatMap(({ path, subcommands, flags, operand }) => [
    `'${path}:flags') words='${flags.map(({ name }) => `--${name}`).join(" ")}' ;;`,
    ...flags.flatMap(({ name, value }) => (value ? `'${path}:--${name}') ${offer(value)} ;;` : [])),
    `'${path}:first') words='${subcommands.map(({ name }) => name).join(" ")}'; ${offer(operand)} ;;`,
    `'${path}:'*) ${offer(operand)} ;;`,
  ]);
  return `_${program}() {
  local command=${program} current=$2 place=first words= paths= at
  for ((at = 1; at < COMP_CWORD; at++)); do
    case "$command \${COMP_WORDS[at]}" in
      ${pathPatterns(entries)}) command+=" \${COMP_WORDS[at]}" ;;
      *) break ;;
    esac
  done
  # Bash makes the = of --flag=value a word of its own.
  for ((; at < COMP_CWORD; at++)); do
    case \${COMP_WORDS[at]} in
      --*) place=\${COMP_WORDS[at]} ;;
      =) ;;
      *) place=later ;;
    esac
  done
  [[ $current == -* ]] && place=flags
  case $command:$place in
${cases.map((line) => `    ${line}`).join("\n")}
  esac
  COMPREPLY=($(compgen -W "$words" -- "$current"))
  [[ -z $paths ]] || compopt -o "$paths" 2>/dev/null
  return 0
}
complete -F _${program} ${program}
`;
}

function zsh(program: string, entries: Entry[]): string {
  const action = (value: Value): string =>
    typeof value === "object" ? `(${value.join(" ")})` : { file: "_files", folder: "_files -/", text: " " }[value];
  const cases = entries.map(({ path, subcommands, flags, operand }) => {
    const specs = [
      ...flags.map(({ name, description, value }) => {
        const explained = `[${description.replace(/[[\]:\\]/g, "\\$&")}]`;
        if (!value) return `--${name}${explained}`;
        return `*--${name}=${explained}:${name}:${action(value)}`;
      }),
      ...(operand ? [`*:argument:${action(operand)}`] : []),
    ];
    const named = subcommands.map(({ name, description }) => posixQuote(`${name}:${description}`));
    return `    '${path}')\n      subcommands=(${named.join(" ")})\n      specs=(${specs.map(posixQuote).join("\n        ")}) ;;`;
  });
  return `#compdef ${program}
_${program}() {
  local command=${program} result=1
  local -a subcommands specs
  while ((CURRENT > 2)); do
    case "$command $words[2]" in
      ${pathPatterns(entries)}) command+=" $words[2]"; shift words; ((CURRENT--)) ;;
      *) break ;;
    esac
  done
  case $command in
${cases.join("\n")}
  esac
  ((CURRENT == 2 && $#subcommands)) && [[ $PREFIX != -* ]] && _describe command subcommands && result=0
  _arguments -S : $specs && result=0
  return result
}
if [[ $funcstack[1] == _${program} ]]; then _${program} "$@"; else compdef _${program} ${program}; fi
`;
}

function fish(program: string, entries: Entry[]): string {
  const offer = (value: Value): string =>
    typeof value === "object"
      ? `-f -a '${value.join(" ")}'`
      : { file: "-F", folder: "-f -a '(__fish_complete_directories)'", text: "-f" }[value];
  const rules = entries.flatMap(({ path, subcommands, flags, operand }) => {
    const at = (test: string): string => `complete -c ${program} -n '__${program}_${test}'`;
    return [
      ...subcommands.map(({ name, description }) => `${at(`after ${path}`)} -a ${name} -d ${fishQuote(description)}`),
      ...flags.map(
        ({ name, description, value }) =>
          `${at(`in ${path}`)} -l ${name}${value ? ` -r ${offer(value)}` : ""} -d ${fishQuote(description)}`,
      ),
      ...(operand ? [`${at(`in ${path}`)} ${offer(operand)}`] : []),
    ];
  });
  return `function __${program}_after
  test (string join ' ' -- ${program} (commandline -opc)[2..]) = "$argv"
end
function __${program}_in
  set -l command ${program}
  for word in (commandline -opc)[2..]
    contains -- "$command $word" ${entries.map(({ path }) => `'${path}'`).join(" ")}; or break
    set command "$command $word"
  end
  test "$command" = "$argv"
end
complete -c ${program} -f
${rules.join("\n")}
`;
}

const WRITERS = { bash, zsh, fish };
export type Shell = keyof typeof WRITERS;

export function renderCompletion(root: Command, shell: Shell, format: "text" | "json"): string {
  const script = WRITERS[shell](root.name(), commandsOf(root).map(entryOf));
  return format === "json" ? formatDocument(Completion, { schema: COMPLETION_SCHEMA, shell, script }) : script;
}
