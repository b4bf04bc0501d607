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
    const { text, fault, retryable, waitMs } = await send(url, key, body, timeoutMs);
    if (!fault) return parseReply(text);
    const pause = waitMs ?? Math.min(FIRST_BACKOFF_MS * 2 ** attempt, LONGEST_WAIT_MS);
    // A timer past 2^31 ms would fire at once, so a long wait is given up.
    if (!retryable || attempt >= retries || pause > LONGEST_WAIT_MS) throw new BackendError(fault);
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
    const after = headers.get("retry-after") ?? "";
    return {
      fault: `HTTP ${status}`,
      retryable: status === 408 || status === 429 || status >= 500,
      waitMs: /^\d+(\.\d+)?$/.test(after) ? after * 1000 : undefined,
    };
  } catch (error) {
    const cause = deadline.signal.aborted ? "timed out" : (error.cause?.code ?? error.name);
    return { fault: `no whole reply: ${cause}`, retryable: true };
  } finally {
    clearTimeout(timer);
  }
}

export function parseReply(text) {
  try {
    return JSON.parse(text);
  } catch {
    throw new BackendError("the reply is not JSON"); // No cause: a SyntaxError quotes the text.
  }
}
