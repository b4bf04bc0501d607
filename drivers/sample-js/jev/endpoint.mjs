import { setTimeout as sleep } from "node:timers/promises";
import { BackendError, JevError } from "./errors.mjs";

const FIRST_BACKOFF_MS = 250;
const LONGEST_WAIT_MS = 30_000;

/** POSTs the same JSON text until it is answered or the retries are spent, and parses the reply. */
export async function post({ baseUrl, apiKeyEnv, timeoutMs = 10_000, retries = 2 }, path, body) {
  const key = process.env[apiKeyEnv]?.trim() ?? "";
  // Checked here, because fetch's own complaint would quote the key.
  if (!/^[!-~]+$/.test(key)) throw new JevError("the API key is unset, or is not visible ASCII");
  const url = baseUrl.replace(/\/+$/, "") + path;
  for (let attempt = 0; ; attempt++) {
    const { text, error, retryable, waitMs } = await send(url, key, body, timeoutMs);
    if (!error) return parseReply(text);
    const pause = waitMs ?? Math.min(FIRST_BACKOFF_MS * 2 ** attempt, LONGEST_WAIT_MS);
    // A timer past 2^31 ms would fire at once, so a long wait is given up.
    if (!retryable || attempt >= retries || pause > LONGEST_WAIT_MS) throw error;
    if (pause > 0) await sleep(pause);
  }
}

async function send(url, key, body, timeoutMs) {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeoutMs);
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
      body,
      redirect: "manual",
      signal: deadline.signal,
    });
    const text = await response.text(); // The deadline covers the body too.
    if (response.ok) return { text };
    const { status, headers } = response;
    const ErrorClass = isOutage(status, text) ? BackendError : JevError;
    const error = new ErrorClass(`HTTP ${status}`, status);
    return { error, retryable: isTransient(status), waitMs: askedWaitMs(headers) };
  } catch (error) {
    const cause = deadline.signal.aborted ? "timed out" : (error.cause?.code ?? error.name);
    return { error: new BackendError(`no whole reply: ${cause}`), retryable: true };
  } finally {
    clearTimeout(timer);
  }
}

const isTransient = (status) => status === 408 || status === 429 || status >= 500;

/** A request's own size or text can bring on the other refusals, such as a firewall's 403. */
const isOutage = (status, text) =>
  isTransient(status) ||
  status === 401 ||
  (status === 400 && !text.includes("max_tokens_exceeded"));

function askedWaitMs(headers) {
  const read = (name, unitMs) =>
    /^\d+(\.\d+)?$/.test(headers.get(name)) ? headers.get(name) * unitMs : undefined;
  return read("retry-after-ms", 1) ?? read("retry-after", 1000);
}

export function parseReply(text) {
  try {
    return JSON.parse(text);
  } catch {
    throw new BackendError("the reply is not JSON"); // No cause: a SyntaxError quotes the text.
  }
}
