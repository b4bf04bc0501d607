// The adapter protocol for any JavaScript SDK. There is nothing here to change.
import { createInterface } from "node:readline";
import { inspect } from "node:util";

// What the host's callbacks have received for the message in hand.
const events = [];

export const warn = (text) => events.push({ event: "warning", text });

/** Host data, from the protocol's form. */
export function value(encoded) {
  if (Array.isArray(encoded)) return encoded.map(value);
  if (encoded === null || typeof encoded !== "object") return encoded;
  if (encoded.map) return Object.fromEntries(encoded.map.map(value));
  if (encoded.utf16) return String.fromCharCode(...encoded.utf16);
  return encoded.symbol ?? Number(encoded.int ?? encoded.float);
}

/** Calls the mock, as a tool or a human does. */
export async function post(url, payload) {
  const response = await fetch(url, { method: "POST", body: JSON.stringify(payload) });
  return response.text();
}

/** Answers messages until the input ends. */
export async function serve(operations, OwnError) {
  const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  for await (const line of createInterface({ input: process.stdin })) {
    const message = JSON.parse(line);
    const reply = { id: message.id, events };
    events.length = 0;
    try {
      reply.ok = await operations[message.op](message);
    } catch (error) {
      const thrown = error instanceof OwnError ? "sdk" : "stray";
      const kind = message.op in operations ? thrown : "adapter";
      reply.error = { kind, type: error?.name, message: String(error), detail: inspect(error) };
    }
    process.stdout.write(`${JSON.stringify(reply).replace(/[^ -~]/g, escape)}\n`);
  }
}
