/** The first few names, for a message, and how many more there are. Stored reports hold this text. */
export function someOf(names: readonly (string | number)[], shown = 5): string {
  return names.slice(0, shown).join(", ") + (names.length > shown ? ` and ${names.length - shown} more` : "");
}
