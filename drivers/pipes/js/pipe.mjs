// The adapter protocol for any JavaScript SDK, on Node.js 20 or later. Nothing here needs changing.
//
// `serve` reads the messages and calls the adapter's operations, which may be async. It keeps
// objects between messages, overlaps the messages that are sent together, and reports each error.
import { realpathSync } from "node:fs";
import { createInterface } from "node:readline";
import { setImmediate as nextTurn } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { inspect } from "node:util";

/** What the host's callbacks have received for the message in hand. */
export const events = [];

/** Emptied when the next scenario starts. */
export const memory = new Map();

/** Thrown on purpose, where the kit tells one of the host's own functions to fail. */
export class HostFailure extends Error {
  name = "HostFailure";
}

/** Throw this if the SDK's types cannot hold an awkward input. */
export class Unrepresentable extends Error {
  name = "Unrepresentable";
}

export const warn = (text) => events.push({ event: "warning", text });

/** Host data, from the protocol's form. */
export function value(encoded) {
  if (Array.isArray(encoded)) return encoded.map(value);
  if (encoded === null || typeof encoded !== "object") return encoded;
  if (encoded.map) return Object.fromEntries(encoded.map.map(value));
  if (encoded.utf16) return encoded.utf16.map((unit) => String.fromCharCode(unit)).join("");
  return encoded.symbol ?? Number(encoded.int ?? encoded.float);
}

/** The object that `spec` describes: a new one, unless the spec names one to `keep`. */
export function kept(spec, build) {
  if (spec.keep === undefined) return build();
  if (!memory.has(spec.keep)) memory.set(spec.keep, build());
  return memory.get(spec.keep);
}

/** With `in_place`, the object that the last call was given under this name, refilled. */
export function owned(message, name, given) {
  if (!message.in_place || given?.constructor !== Object) return given;
  const container = kept({ keep: `the host's ${name}` }, () => ({}));
  for (const key of Object.keys(container)) delete container[key];
  return Object.defineProperties(container, Object.getOwnPropertyDescriptors(given));
}

/** With `in_place`, empties a Decision's answers once they are read, as their owner may. */
export function emptyIfOwned(message, answers) {
  if (!message.in_place) return;
  for (const key of Object.keys(answers)) Reflect.deleteProperty(answers, key);
}

/** Awaits `call()`, and tells the kit if that altered the `inputs` that the caller passed in. */
export async function watching(message, inputs, call) {
  if (message.classifier.keep === undefined) return call();
  const before = printed(inputs);
  try {
    return await call();
  } finally {
    if (printed(inputs) !== before) events.push({ event: "inputs-changed" });
  }
}

/** Calls the mock, as a tool does. */
export async function post(url, payload) {
  const response = await fetch(url, { method: "POST", body: JSON.stringify(payload) });
  return response.text();
}

/** What a host's hook says of a call: a `verdict`, with a reason, request or arguments. */
export async function ruling(hook, name, given) {
  const said =
    hook.kind === "fixed"
      ? (new Map(Object.entries(hook.rulings)).get(given?.command) ?? { verdict: "allow" })
      : JSON.parse(await post(hook.url, { name, arguments: given }));
  if (said.verdict === "throw") throw new HostFailure("the host's hook failed");
  return said;
}

/** Whether this is a host's hook that never asks or rewrites. */
export function canBeAGuardrail(hook) {
  if (hook.kind === "judge") return false;
  const verdicts = hook.verdicts ?? Object.values(hook.rulings).map((said) => said.verdict);
  return !verdicts.includes("ask") && !verdicts.includes("rewrite");
}

/** The guardrail that a message describes. */
export function guardrailOf(spec) {
  function returning() {
    if (spec.throws) throw new HostFailure("the host's guardrail failed");
    return value(spec.returns);
  }
  return spec.async ? () => nextTurn().then(returning) : returning;
}

/** The human's Answer to each Request, or null where there is none. */
export async function ask(message, requests) {
  const answers = JSON.parse(await post(message.human.url, requests));
  if (!Array.isArray(answers)) throw new HostFailure("the human's channel failed");
  return answers;
}

/**
 * Answers messages until the input ends. `ownErrors` is the base class of the SDK's errors, or a
 * list of classes. Leave it out if the SDK has none. `adapterFiles` are the adapter's own paths.
 */
export async function serve(operations, ownErrors = [], adapterFiles = [process.argv[1]]) {
  const ownClasses = [ownErrors].flat().filter((ownClass) => ownClass !== Error);
  const paths = [fileURLToPath(import.meta.url), ...adapterFiles].map((path) => realpathSync(path));

  function kindOf(error) {
    if (error instanceof Unrepresentable) return "unrepresentable";
    if (ownClasses.some((ownClass) => error instanceof ownClass)) return "sdk";
    return startedIn(paths, error) && !(error instanceof HostFailure) ? "adapter" : "stray";
  }

  async function endingOf(message) {
    try {
      if (message.op === "together") {
        return { ok: { replies: await Promise.all(message.messages.map(endingOf)) } };
      }
      if (!operations[message.op]) throw new Error(`this adapter has no operation ${message.op}`);
      // Copied here, so that a result with no form as JSON is an error of this message alone.
      return JSON.parse(JSON.stringify({ ok: await operations[message.op](message) }));
    } catch (error) {
      return { error: { kind: kindOf(error), ...described(error) } };
    }
  }

  // Whatever the SDK prints goes to stderr, and cannot spoil a reply.
  const reply = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  let scenario;
  for await (const line of createInterface({ input: process.stdin })) {
    const message = JSON.parse(line);
    if (message.scenario !== scenario) memory.clear();
    scenario = message.scenario;
    events.length = 0;
    reply(`${asAscii({ id: message.id, ...(await endingOf(message)), events })}\n`);
  }
}

/** An error that starts in the adapter's own lines is the adapter's bug, such as a typo. */
function startedIn(paths, error) {
  const frames = String(error?.stack).match(/^ +at .*:\d+:\d+\)?$/gm) ?? [];
  const innermost = frames.find((frame) => !/[ (]node:/.test(frame));
  // An async frame only awaited the error.
  if (innermost === undefined || /^ +at async /.test(innermost)) return false;
  const names = paths.flatMap((path) => [path, pathToFileURL(path).href]);
  return names.some((name) => innermost.includes(`${name}:`));
}

function described(error) {
  // The places where JavaScript's clients keep the HTTP status.
  const holders = [error, error?.response, error?.lastError, error?.cause];
  const statuses = holders.flatMap((holder) => [holder?.status, holder?.statusCode]);
  return {
    type: error?.constructor?.name ?? typeof error,
    message: typeof error?.message === "string" ? error.message : inspect(error),
    detail: inspect(error),
    status: statuses.find(Number.isInteger),
  };
}

const printed = (data) =>
  inspect(data, { depth: null, maxArrayLength: null, maxStringLength: null });

function asAscii(data) {
  const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(data).replace(/[^ -~]/g, escape);
}
