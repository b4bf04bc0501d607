const assert = require("node:assert");
const { TypeSafeClient, noul } = require("@typesafe-ai/sdk");

const { inspect } = require("node:util");

const request = { state: "s", questions: { q: noul("So?") } };
const logged = [];
const log = (...parts) => logged.push(inspect(parts));
const logger = { debug: log, info: log, warn: log, error: log };
const fetch = async (_url, { headers }) =>
  Response.json({ detail: new Headers(headers).get("Authorization") }, { status: 401 });
const echoed = new TypeSafeClient({ apiKey: "fake-key-1234", fetch, logger, logLevel: "debug" });
assert
  .rejects(echoed.systemOne(request), /fake-key-1234/)
  .then(() => assert.match(logged.join(), /fake-key-1234/));

// A key with a newline is refused before any connection is made, in words that quote it.
const options = { baseURL: "http://127.0.0.1:1", retry: { maxRetries: 0 } };
const malformed = new TypeSafeClient({ apiKey: "fake-key-1234\nx", ...options });
assert.rejects(malformed.systemOne(request), /fake-key-1234/);
