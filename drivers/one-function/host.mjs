// The adapter behind `jevparity run FILE.mjs`.
//
// Replies go to descriptor 3. The kit points 1 at stderr, so nothing that is printed can spoil one.
// If it cannot start, its last line on stderr says why, and the kit shows that as the cause.
import { createWriteStream, existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { basename, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";

import { kept, owned, serve, Unrepresentable, value, watching } from "../pipes/js/pipe.mjs";

const FILE = realpathSync(process.argv[2]);
const NAME = basename(FILE);
const SOURCE = readFileSync(FILE, "utf8");
const CLAIMS = ["wire.retries", "wire.timeouts", "limits", "structured", "canonical", "chunking"];
// What a client is built on, and so neither the SDK nor the home of its errors.
const PLUMBING = ["axios", "dotenv", "got", "ky", "node-fetch", "undici", "zod"];
const PLUMBING_ERRORS = ["AxiosError", "FetchError", "ZodError"];

function refuse(why) {
  console.error(why.replace(/\s+/g, " "));
  process.exit(1);
}

async function load() {
  let loaded;
  try {
    loaded = await import(pathToFileURL(FILE));
  } catch (error) {
    console.error(inspect(error));
    refuse(`${NAME} could not be loaded: ${error}`);
  }
  // A CommonJS file's names are members of its default export.
  const names = { ...loaded.default, ...loaded };
  if (typeof names.evaluate !== "function") {
    refuse(`${NAME} must export evaluate(options, state, questions)`);
  }
  return names;
}

const user = await load();
const claims = [user.CLAIMS ?? []].flat();
const errors = [user.ERRORS ?? []].flat();

function handshake() {
  for (const claim of claims.filter((claim) => !CLAIMS.includes(claim))) {
    refuse(`CLAIMS has ${inspect(claim)}, which is none of ${CLAIMS.join(", ")}`);
  }
  for (const error of errors.filter((error) => !(error?.prototype instanceof Error))) {
    refuse(`ERRORS has ${inspect(error)}, which is no error class of the SDK's own`);
  }
  return {
    protocol: 1,
    sdk: describedSdk(),
    runtime: `Node.js ${process.versions.node}`,
    capabilities: ["wire.requests", "scenarios", "reuse", ...claims],
    appends_v1: Boolean(user.APPENDS_V1),
    whole_url: Boolean(user.WHOLE_URL),
  };
}

/** The package that the file names, or else its first import, or else the file itself. */
function describedSdk() {
  if (user.SDK !== undefined) {
    return imported(String(user.SDK)) ?? refuse(`SDK is ${inspect(user.SDK)}, which is not found`);
  }
  const imports = SOURCE.matchAll(/\b(?:from|import|require)\s*\(?\s*["']([^"'\n]+)["']/g);
  const names = [...imports].map(([, name]) => name);
  const candidates = names.filter((name) => !isBuiltin(name) && !PLUMBING.includes(name));
  return candidates.map(imported).find(Boolean) ?? imported(FILE);
}

function imported(specifier) {
  if (/^[./]/.test(specifier)) {
    const location = resolve(dirname(FILE), specifier);
    if (!existsSync(location)) return undefined;
    return { name: basename(location), version: "unknown", location };
  }
  const [name] = specifier.match(/^(@[^/]*\/)?[^/]*/);
  const folders = (createRequire(FILE).resolve.paths(name) ?? []).map((root) => join(root, name));
  const location = folders.find((folder) => existsSync(join(folder, "package.json")));
  if (location === undefined) return undefined;
  const { version = "unknown" } = JSON.parse(readFileSync(join(location, "package.json"), "utf8"));
  return { name, version, location };
}

async function optionsFor(spec) {
  const key = process.env[spec.api_key_env] ?? "";
  const options = { base_url: spec.base_url, api_key: key, model: spec.model };
  if ("retries" in spec && claims.includes("wire.retries")) options.retries = spec.retries;
  if ("timeout" in spec && claims.includes("wire.timeouts")) options.timeout = spec.timeout;
  if (user.createClient) options.client = await user.createClient({ ...options });
  return options;
}

async function evaluate(message) {
  const spec = message.classifier;
  const inputs = ["state", "questions"].map((name) => owned(message, name, value(message[name])));
  try {
    const options = { ...(await kept(spec, () => optionsFor(spec))) };
    const decision = await watching(message, inputs, () => user.evaluate(options, ...inputs));
    // What an SDK lets through of a bad reply need not be an object, and is still no refusal.
    return typeof decision === "object" && !Array.isArray(decision) ? (decision ?? {}) : {};
  } catch (error) {
    if ([error?.name, error?.constructor?.name].includes("Unrepresentable")) {
      throw new Unrepresentable(error.message);
    }
    // The pipe takes an error that starts in this file for the adapter's bug, not the SDK's.
    const line = lineOfTypo(error);
    throw line ? new Error(`${NAME}:${line}: ${error}`, { cause: error }) : error;
  }
}

/** Where the user's file tripped, if it did. What it throws on purpose is a refusal. */
function lineOfTypo(error) {
  if (![TypeError, ReferenceError].includes(error?.constructor)) return undefined;
  const [, place, line, column] = error.stack.match(/^ +at (.*):(\d+):(\d+)\)?$/m) ?? [];
  const isInFile = [FILE, pathToFileURL(FILE).href].some((name) => place?.endsWith(name));
  if (!isInFile || place.startsWith("async ")) return undefined;
  const code = SOURCE.split(/\r\n|[\r\n\u2028\u2029]/)[line - 1].slice(column - 1);
  return /^(new\s+)?(Type|Reference)Error\b/.test(code) ? undefined : line;
}

/** With no ERRORS, any class is the SDK's own but JavaScript's and the usual libraries'. */
class AnyOwnError {
  static [Symbol.hasInstance](error) {
    const name = error?.constructor?.name;
    const isGlobal = globalThis[name] === error?.constructor;
    return error instanceof Error && !isGlobal && !PLUMBING_ERRORS.includes(name);
  }
}

const greeting = handshake();
const replies = createWriteStream(null, { fd: 3 });
process.stdout.write = replies.write.bind(replies);
await serve({ hello: () => greeting, evaluate }, errors.length > 0 ? errors : AnyOwnError);
