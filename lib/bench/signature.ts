/**
 * The name in a C or C++ signature, so that `int ns::f(char*) const` and `ns::f` compare equal.
 * Overloads become one name; only an address tells them apart.
 */

/** Where the last parameter list opens, or the length when there is none. */
function parametersStart(signature: string): number {
  const close = /\)(\s*(const|volatile|noexcept|&))*$/.exec(signature)?.index ?? -1;
  for (let at = close, depth = 0; at > 0; at--) {
    if (signature[at] === ")") depth++;
    else if (signature[at] === "(" && --depth === 0) {
      return /\boperator$/.test(signature.slice(0, at)) ? signature.length : at;
    }
  }
  return signature.length;
}

/** Where the name begins, after any return type. */
function nameStart(declarator: string): number {
  const operator = declarator.search(/\boperator\b/);
  for (let at = (operator < 0 ? declarator.length : operator) - 1, depth = 0; at >= 0; at--) {
    const character = declarator.charAt(at);
    if (">)}".includes(character)) depth++;
    else if ("<({".includes(character)) depth--;
    else if (depth === 0 && " *&".includes(character)) return at + 1;
  }
  return 0;
}

export function functionName(signature: string): string {
  const declarator = signature.slice(0, parametersStart(signature)).trim();
  return declarator.slice(nameStart(declarator)) || signature;
}
