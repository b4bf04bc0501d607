// The adapter for @typesafe-ai/sdk, which is installed in the folder given as the argument.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { inspect } from "node:util";

const sdk = createRequire(`${process.argv[2]}/`)("@typesafe-ai/sdk");
const toStderr = (...parts) => console.error(...parts);
const logger = { debug: toStderr, info: toStderr, warn: toStderr, error: toStderr };

function value(encoded) {
  if (Array.isArray(encoded)) return encoded.map(value);
  if (encoded === null || typeof encoded !== "object") return encoded;
  if (encoded.map) return Object.fromEntries(encoded.map.map((pair) => pair.map(value)));
  if (encoded.utf16) return String.fromCharCode(...encoded.utf16);
  return encoded.symbol ?? Number(encoded.int ?? encoded.float);
}

const operations = {
  hello() {
    const built = new sdk.TypeSafeClient();
    const names = { baseUrl: "baseURL", model: "defaultModel", headers: "defaultHeaders" };
    const options = { ...names, transport: "fetch", timeout: "timeout", retries: "retry" };
    return {
      protocol: 1,
      sdk: { name: "@typesafe-ai/sdk", version: sdk.VERSION },
      runtime: `Node.js ${process.versions.node}`,
      capabilities: ["wire", "structured"],
      options: Object.fromEntries(Object.entries(options).filter(([, name]) => name in built)),
      appends_v1: true,
    };
  },

  async evaluate({ classifier: spec, state, questions }) {
    const client = new sdk.TypeSafeClient({
      apiKey: process.env[spec.api_key_env],
      baseURL: spec.base_url,
      defaultModel: spec.model,
      timeout: spec.timeout && spec.timeout * 1000,
      retry: { maxRetries: spec.retries },
      logLevel: spec.verbose ? "debug" : undefined,
      logger,
    });
    const asked = Object.entries(value(questions)).map(
      ([key, { type, instructions, criteria }]) => [key, sdk[type](instructions, criteria)],
    );
    const found = await client.systemOne({
      state: value(state),
      questions: Object.fromEntries(asked),
    });
    return { model: found?.model, answers: found?.answers, usage: found?.usage };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  const reply = { id: message.id };
  try {
    reply.ok = await operations[message.op](message);
  } catch (error) {
    const kind = error instanceof sdk.TypeSafeError ? "sdk" : "stray";
    reply.error = { kind, type: error.name, message: error.message, detail: inspect(error) };
  }
  const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  console.log(JSON.stringify(reply).replace(/[^ -~]/g, escape));
}
