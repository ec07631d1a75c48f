/**
 * HTML that is escaped by construction: markup comes only from the literal parts of an `html` template, and every
 * value set into one is text. Attribute values must be quoted there, and no value may be a link's scheme or host.
 */
import { printable } from "../text.ts";

class Markup {
  readonly #source: string;

  constructor(source: string) {
    this.#source = source;
  }

  toString(): string {
    return this.#source;
  }
}

export type { Markup };

/** `false` and `undefined` are nothing, so a part can be conditional. */
export type Content = Markup | string | number | false | undefined | readonly Content[];

function sourceOf(content: Content): string {
  if (content === undefined || content === false) return "";
  if (content instanceof Markup) return content.toString();
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  return Bun.escapeHTML(printable(`${content}`.toWellFormed()));
}

const unindented = new WeakMap<TemplateStringsArray, string[]>();

/** A line break in the template, and the indentation after it, is left out. */
export function html(literals: TemplateStringsArray, ...values: Content[]): Markup {
  const parts = unindented.getOrInsertComputed(literals, () => literals.map((part) => part.replace(/\n */g, "")));
  return new Markup(parts.map((part, at) => part + sourceOf(values[at])).join(""));
}

/** One of the page's own style sheets or scripts, and the source by which a Content-Security-Policy allows it alone. */
export function embedded(tag: "style" | "script", text: string): { element: Markup; source: string } {
  // A browser hashes what it parsed, and its parser drops carriage returns.
  const parsed = text.replaceAll("\r", "");
  return {
    element: new Markup(`<${tag}>${parsed}</${tag}>`),
    source: `'sha256-${Bun.CryptoHasher.hash("sha256", parsed, "base64")}'`,
  };
}
