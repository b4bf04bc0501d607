const assert = require("node:assert");
const { createTypeSafeAi } = require("@ai-sdk/typesafe-ai");
const { experimental_decide: decide } = require("ai");

function ask(settings) {
  const provider = createTypeSafeAi({ baseURL: "http://127.0.0.1:1", ...settings });
  return decide({
    model: provider.decisionModel("jev-latest"),
    state: "s",
    questions: { q: { type: "boolean", instructions: "So?" } },
    maxRetries: 0,
    telemetry: { isEnabled: false },
  });
}

// A key with a newline is refused before any connection is made, in words that quote it.
assert.rejects(ask({ apiKey: "fake-key-1234\nx" }), /fake-key-1234/);

// A key that the server echoes is copied into the error.
const fetch = async (_url, { headers }) =>
  Response.json({ detail: new Headers(headers).get("Authorization") }, { status: 401 });
assert.rejects(ask({ apiKey: "fake-key-1234", fetch }), /fake-key-1234/);
