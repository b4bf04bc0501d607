// The adapter for @typesafe-ai/sdk, which is installed in the folder given as the argument.
import { createRequire } from "node:module";
import { kept, owned, serve, value, watching } from "../pipes/js/pipe.mjs";

const require = createRequire(`${process.argv[2]}/`);
const sdk = require("@typesafe-ai/sdk");
const toStderr = (...parts) => console.error(...parts);
const logger = { debug: toStderr, info: toStderr, warn: toStderr, error: toStderr };

function hello() {
  const built = new sdk.TypeSafeClient();
  const names = { baseUrl: "baseURL", model: "defaultModel", headers: "defaultHeaders" };
  const options = { ...names, transport: "fetch", timeout: "timeout", retries: "retry" };
  const location = require.resolve("@typesafe-ai/sdk");
  return {
    protocol: 1,
    sdk: { name: "@typesafe-ai/sdk", version: sdk.VERSION, location },
    runtime: `Node.js ${process.versions.node}`,
    capabilities: ["wire", "structured", "scenarios", "reuse"],
    options: Object.fromEntries(Object.entries(options).filter(([, name]) => name in built)),
    appends_v1: true,
  };
}

function newClient(spec) {
  return new sdk.TypeSafeClient({
    apiKey: process.env[spec.api_key_env],
    baseURL: spec.base_url,
    defaultModel: spec.model,
    timeout: spec.timeout && spec.timeout * 1000,
    retry: { maxRetries: spec.retries },
    logLevel: spec.verbose ? "debug" : undefined,
    logger,
  });
}

async function evaluate(message) {
  const client = kept(message.classifier, () => newClient(message.classifier));
  const asked = Object.entries(value(message.questions)).map(
    ([key, { type, instructions, criteria }]) => [key, sdk[type](instructions, criteria)],
  );
  const request = {
    state: owned(message, "state", value(message.state)),
    questions: owned(message, "questions", Object.fromEntries(asked)),
  };
  const found = await watching(message, request, () => client.systemOne(request));
  return { model: found?.model, answers: found?.answers, usage: found?.usage };
}

await serve({ hello, evaluate }, sdk.TypeSafeError);
