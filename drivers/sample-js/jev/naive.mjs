// Not canonical. This is the usual recipe for sorted JSON, kept to show what the suite catches.
import { isPlain } from "./canonical.mjs";

function sorted(_key, value) {
  if (!isPlain(value)) return value;
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, value[key]]));
}

export const encodeNaively = (request) => JSON.stringify(request, sorted);
