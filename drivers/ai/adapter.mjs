// The adapter for ai, which is installed, with its providers, in the folder given.
//
// ToolLoopAgent's `generate` and `stream` are `generateText` and `streamText` with its settings, so
// those are no loops of their own. A host's hook is the one `toolApproval` function.
import { createRequire } from "node:module";

import { ask, kept, post, ruling, serve } from "../pipes/js/pipe.mjs";

const require = createRequire(`${process.argv[2]}/`);
const { AISDKError, ToolLoopAgent, jsonSchema, tool } = require("ai");
const { createAnthropic } = require("@ai-sdk/anthropic");
const { createOpenAI } = require("@ai-sdk/openai");

// Always a provider's own object: a model that is only named goes to Vercel's gateway.
const MODELS = {
  "openai-responses": (settings, name) => createOpenAI(settings).responses(name),
  "openai-chat": (settings, name) => createOpenAI(settings).chat(name),
  anthropic: (settings, name) => createAnthropic(settings).messages(name),
};
const LOOPS = Object.keys(MODELS).flatMap((dialect) =>
  [false, true].map((streams) => ({
    name: streams ? `${dialect}-streamed` : dialect,
    description: `ToolLoopAgent.${streams ? "stream" : "generate"}, with toolApproval`,
    dialect,
    streams,
    inline: false,
    resume: true,
    durable: true,
    any_length: false,
    requests: "minted",
    whole_batch: true, // A call that is left with no answer is a MissingToolResultsError.
  })),
);

// It takes any arguments, so that only a hook stands in a call's way.
const inputSchema = jsonSchema({ type: "object", properties: { command: { type: "string" } } });

const hello = () => ({
  protocol: 1,
  sdk: { name: "ai", version: require("ai/package.json").version, location: require.resolve("ai") },
  runtime: `Node.js ${process.versions.node}`,
  capabilities: ["host.loop", "host.resume", "host.durable", "scenarios"],
  compositions: LOOPS,
});

function newTool({ description, url }) {
  return tool({ description, inputSchema, execute: (input) => post(url, input) });
}

async function approvalStatus(hook, { toolName, input }) {
  const said = await ruling(hook, toolName, input);
  if (said.verdict === "deny") return { type: "denied", reason: said.reason };
  if (said.verdict === "ask") return { type: "user-approval", reason: said.request.prompt };
  return "not-applicable";
}

function newAgent({ chat, tools, hooks: [hook] }, loop) {
  const settings = { baseURL: chat.base_url, apiKey: process.env[chat.api_key_env] };
  return new ToolLoopAgent({
    model: MODELS[loop.dialect](settings, chat.model),
    tools: tools && Object.fromEntries(tools.map((spec) => [spec.name, newTool(spec)])),
    toolApproval: hook && (({ toolCall }) => approvalStatus(hook, toolCall)),
    // Else earlier turns go as references to what OpenAI has stored, and the mock stores nothing.
    providerOptions: { openai: { store: false } },
    telemetry: { isEnabled: false },
  });
}

async function streamed(agent, messages) {
  const result = await agent.stream({ messages });
  for await (const part of result.stream) {
    if (part.type === "error") throw part.error;
  }
  return result;
}

function asRequest({ approvalId, reason, toolCall }) {
  const call = { name: toolCall.toolName, arguments: toolCall.input };
  return { id: approvalId, prompt: reason, call };
}

function asMessage(answers) {
  const content = answers
    .filter(Boolean)
    .map(({ id, ok }) => ({ type: "tool-approval-response", approvalId: id, approved: ok }));
  return { role: "tool", content };
}

async function agent(message) {
  const loop = LOOPS.find(({ name }) => name === message.composition);
  const worker = kept(message, () => newAgent(message, loop));
  // The conversation is all of a run's state, and the host keeps it.
  const messages = message.resume
    ? [...JSON.parse(message.resume.saved), asMessage(message.resume.answers)]
    : [{ role: "user", content: message.prompt }];
  for (;;) {
    const result = await (loop.streams
      ? streamed(worker, messages)
      : worker.generate({ messages }));
    messages.push(...(await result.responseMessages));
    const requests = (await result.content)
      .filter((part) => part.type === "tool-approval-request" && !part.isAutomatic)
      .map(asRequest);
    if (requests.length === 0) return { status: "done", text: await result.text };
    const answers = message.human ? await ask(message, requests) : [];
    if (!answers.some(Boolean)) {
      const saved = message.save ? JSON.stringify(messages) : undefined;
      return { status: "pending", requests, saved };
    }
    messages.push(asMessage(answers));
  }
}

// Each package may have its own copy of the error classes, so its docs say to ask.
await serve({ hello, agent }, { [Symbol.hasInstance]: AISDKError.isInstance });
