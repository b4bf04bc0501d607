// The adapter for @ai-sdk/typesafe-ai, which is installed, with ai, in the folder given.
import { createRequire } from "node:module";

import { kept, owned, serve, value, watching } from "../pipes/js/pipe.mjs";

const require = createRequire(`${process.argv[2]}/`);
const PROVIDER = "@ai-sdk/typesafe-ai";
const { createTypeSafeAi, VERSION } = require(PROVIDER);
const { AISDKError, experimental_decide: decide } = require("ai");

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, member]) => [key, change(member, key)]));

// A timeout is the caller's own abort signal, so none is claimed. Nor are limits: its docs allow a
// score of one level, as the service does.
const hello = () => ({
  protocol: 1,
  sdk: { name: PROVIDER, version: VERSION, location: require.resolve(PROVIDER) },
  runtime: `Node.js ${process.versions.node}`,
  capabilities: ["wire.requests", "wire.retries", "structured", "scenarios", "reuse"],
  options: {
    baseUrl: "baseURL",
    model: "decisionModel",
    headers: "headers",
    transport: "fetch",
    retries: "maxRetries",
  },
});

function model(spec) {
  const apiKey = process.env[spec.api_key_env];
  return createTypeSafeAi({ baseURL: spec.base_url, apiKey }).decisionModel(spec.model);
}

async function evaluate(message) {
  const spec = message.classifier;
  const given = owned(message, "state", value(message.state));
  // To `decide`, an array is a list of parts.
  const state = Array.isArray(given) ? [{ type: "json", value: given }] : given;
  const asked = mapValues(value(message.questions), (question) =>
    question.type === "noul" ? { ...question, type: "boolean" } : question,
  );
  const questions = owned(message, "questions", asked);
  const result = await watching(message, [state, questions], () =>
    decide({
      model: kept(spec, () => model(spec)),
      state,
      questions,
      maxRetries: spec.retries,
      telemetry: { isEnabled: false },
    }),
  );
  return asReply(result);
}

function asReply({ answers, usage, response, providerMetadata }) {
  const { confidence, legend } = providerMetadata.typesafe;
  const own = (object, key) => (Object.hasOwn(object, key) ? object[key] : undefined);
  return {
    model: response.modelId,
    usage: { input_tokens: usage.inputTokens, output_tokens: usage.outputTokens },
    answers: mapValues(answers, (answer, key) =>
      answer.type === "boolean"
        ? { type: "noul", noul: answer.probability }
        : { ...answer, confidence: own(confidence, key), legend: own(legend, key) },
    ),
  };
}

// The two packages may each have their own copy of the error classes, so its docs say to ask.
await serve({ hello, evaluate }, { [Symbol.hasInstance]: AISDKError.isInstance });
