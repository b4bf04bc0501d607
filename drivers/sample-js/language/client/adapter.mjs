// The adapter for your System One client. It only translates: it sorts, checks and retries nothing.
import { kept, owned, serve, value, watching } from "./pipe.mjs";
// YOUR SDK: import it here.

function hello() {
  return {
    protocol: 1,
    // YOUR SDK: its name and version.
    sdk: { name: "your-sdk", version: "0.0.0" },
    runtime: `Node.js ${process.versions.node}`,
    // If it has no retries or timeout, claim "wire.requests" in place of "wire".
    capabilities: ["wire", "scenarios", "reuse"],
  };
}

function newClient(spec) {
  // YOUR SDK: build its client from spec.base_url, spec.model and process.env[spec.api_key_env].
  // Pass on spec.timeout, in seconds, and spec.retries where they are defined.
  throw new Error("fill in the places that are marked for your SDK in adapter.mjs");
}

async function decide(client, state, questions) {
  // YOUR SDK: call it. Each question is {type, instructions, criteria}. Return its Decision in the
  // shape of a System One reply: {model, answers, usage: {input_tokens, output_tokens}}.
  return client.evaluate(state, questions);
}

async function evaluate(message) {
  const client = kept(message.classifier, () => newClient(message.classifier));
  const inputs = ["state", "questions"].map((name) => owned(message, name, value(message[name])));
  return watching(message, inputs, () => decide(client, ...inputs));
}

// YOUR SDK: list the base class of its own errors, if it has one.
await serve({ hello, evaluate }, []);
