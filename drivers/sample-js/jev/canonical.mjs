import { JevError } from "./errors.mjs";

/** The order of UTF-8 bytes. `<` and a bare sort() compare UTF-16 units, and misplace emoji. */
export function byCodePoint(a, b) {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

/** JSON in the canonical form. */
export const canonical = (value) => write(value, (keys) => keys.sort(byCodePoint));

/** The body of a request. The state is outside the canonical form, and keeps the host's order. */
export function encodeRequest({ model, questions, state }) {
  const verbatim = write(state, (keys) => keys);
  return `{"model":${canonical(model)},"questions":${canonical(questions)},"state":${verbatim}}`;
}

// Text is built directly. A sorted copy of an object would put "2" before "10" again.
function write(value, order) {
  if (Array.isArray(value)) return `[${Array.from(value, (item) => write(item, order))}]`;
  if (isPlain(value)) {
    const keys = order(Object.keys(value).filter((key) => value[key] !== undefined));
    return `{${keys.map((key) => `${write(key)}:${write(value[key], order)}`)}}`;
  }
  // JSON.stringify escapes as the form asks, but would write NaN as null, and a lone surrogate.
  const isText = typeof value === "string" && value.isWellFormed();
  if (isText || value === null || typeof value === "boolean" || Number.isFinite(value)) {
    return JSON.stringify(value);
  }
  throw new JevError(`this ${typeof value} has no form as JSON in UTF-8`);
}

export const isPlain = (value) => Object.prototype.toString.call(value) === "[object Object]";
