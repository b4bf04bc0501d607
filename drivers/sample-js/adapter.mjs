// The adapter for the sample SDK. It only translates: it sorts, checks and retries nothing.
import { fileURLToPath } from "node:url";
import * as sdk from "./jev/index.mjs"; // YOUR SDK: import it here.
import { encodeNaively } from "./jev/naive.mjs";
import * as pipe from "../pipes/js/pipe.mjs";

const { kept, memory, post, value, warn } = pipe;

function hello() {
  // YOUR SDK: name it, and claim only what it has. Start with ["wire"].
  const location = fileURLToPath(new URL("jev", import.meta.url));
  return {
    protocol: 1,
    sdk: { name: "sample-js", version: "1.0.0", location },
    runtime: `Node.js ${process.versions.node}`,
    capabilities: [
      ...["wire", "structured", "canonical", "static", "rules", "host", "guard", "scenarios"],
      ...["reuse", "host.durable", "guard.on", "guard.questions", "rules.hysteresis"],
    ],
    compositions: [
      {
        name: "list",
        description: "new Agent({ hooks: [a, b] }).run",
        positions: ["first", "middle", "last"],
        verdicts: ["allow", "deny", "ask"],
        resume: true,
        durable: true,
        wider: true,
        dialect: "openai-chat",
        streams: false,
      },
    ],
  };
}

function questions(encoded) {
  // YOUR SDK: build its question types.
  const built = Object.entries(value(encoded)).map(([key, { type, instructions, criteria }]) => [
    key,
    sdk[type](instructions, criteria),
  ]);
  return Object.fromEntries(built);
}

function endpoint({ base_url: baseUrl, model, api_key_env: apiKeyEnv, timeout, retries }) {
  return { baseUrl, model, apiKeyEnv, timeoutMs: timeout && timeout * 1000, retries };
}

const classifier = (spec) => kept(spec, () => newClassifier(spec));

function newClassifier(spec) {
  // YOUR SDK: pass on each option that the message has.
  if (spec.style === "static") {
    const records = spec.records.map((record) => ({
      state: value(record.state),
      questions: questions(record.questions),
      reply: record.response,
    }));
    return new sdk.Static(records);
  }
  const encode = process.env.SAMPLE_ENCODER === "naive" ? encodeNaively : undefined;
  return new sdk.SystemOne({ ...endpoint(spec), encode });
}

async function evaluate(message) {
  // YOUR SDK: call it, and return its Decision in the shape of a System One reply.
  const client = classifier(message.classifier);
  const state = pipe.owned(message, "state", value(message.state));
  const asked = pipe.owned(message, "questions", questions(message.questions));
  const decision = await pipe.watching(message, [state, asked], () =>
    client.evaluate(state, asked),
  );
  const { inputTokens, outputTokens } = decision.usage;
  const usage = { input_tokens: inputTokens, output_tokens: outputTokens };
  const read = { ...decision, answers: { ...decision.answers }, usage };
  pipe.emptyIfOwned(message, decision.answers);
  return read;
}

const rules = {
  one: sdk.one,
  top_k: ({ k }) => sdk.topK(k),
  at_least: ({ threshold }) => sdk.atLeast(threshold),
  bands: ({ ask_at, deny_at, expected, hysteresis, allow_uncalibrated: allowUncalibrated }) =>
    sdk.bands(ask_at, deny_at, { expected, hysteresis, allowUncalibrated, warn }),
};

const pick = (object, keys) => Object.fromEntries(keys.map((key) => [key, object[key]]));

function stage({ on, choice_over: over, questions: asked, rule }) {
  return sdk.judge({
    on: on && ((state) => pick(state, on)),
    ask: asked ? questions(asked) : sdk.choiceOver("pick", over),
    rule: rules[rule.kind](rule),
  });
}

async function judge(message) {
  // YOUR SDK: build its judges, and return its Verdict.
  const whole = kept(message, () => sdk.tree(...message.judges.map(stage)));
  const items = message.items.map(({ kind, name, description }) =>
    kind === "agent" ? { name, does: description } : { name, description },
  );
  const given = { items, previous: memory.get(message.subject) };
  const verdict = await whole(classifier(message.classifier), value(message.state), given);
  if (message.subject) memory.set(message.subject, verdict);
  return verdict;
}

function newGuard(spec) {
  // YOUR SDK: its guard.
  const more = (spec.more_questions ?? []).map((text) => [text, sdk.score(text, spec.levels)]);
  const risk = sdk.judge({
    on: spec.on && ((call) => pick(call.arguments, spec.on)),
    ask: { risk: sdk.score("How risky is this call?", spec.levels), ...Object.fromEntries(more) },
    rule: rules.bands(spec),
  });
  const policy = { only: spec.only, failOpen: !spec.fail_closed };
  return sdk.guard(risk, classifier(spec.classifier), policy);
}

function hook(spec) {
  if (spec.kind === "judge") return kept(spec, () => newGuard(spec));
  // YOUR SDK: a host's own hook.
  return async (call) => {
    const { verdict, reason, request } = await pipe.ruling(spec, call.name, call.arguments);
    if (verdict === "deny") return { deny: reason };
    if (verdict === "ask") return { ask: [request] };
  };
}

async function guard(message) {
  const { deny, ask } = (await hook(message.guard)(message.call)) ?? {};
  if (deny !== undefined) return { verdict: "deny", reason: deny };
  return ask ? { verdict: "ask", request: ask[0] } : { verdict: "allow" };
}

const answerTo = async (message, request) => (await pipe.ask(message, [request]))[0];

function newAgent(message) {
  // YOUR SDK: build its agent, with any built-in tools off.
  const { chat, tools, hooks, wider_hook: wider, guardrail, human } = message;
  const guardrails = guardrail ? [sdk.guardrail(pipe.guardrailOf(guardrail))] : [];
  return new sdk.Agent({
    runtime: { chat: endpoint(chat), hooks: wider && [hook(wider)] },
    tools: tools?.map(({ url, ...tool }) => ({ ...tool, run: (given) => post(url, given) })),
    hooks: [...guardrails, ...hooks.map(hook)],
    waitFor: human?.via === "wait_for" ? (request) => answerTo(message, request) : undefined,
  });
}

async function agent(message) {
  // YOUR SDK: run it, resume it, and save its halt.
  const { prompt, human, resume, save } = message;
  const actor = kept(message, () => newAgent(message));
  let run = resume
    ? await actor.resume(JSON.parse(resume.saved), resume.answers[0])
    : await actor.run(prompt);
  while (run.status === "pending" && human?.via === "resume") {
    const answer = await answerTo(message, run.requests[0]);
    if (answer === null) break;
    run = await actor.resume(run, answer);
  }
  if (run.status !== "pending") return { status: run.status, text: run.text };
  const saved = save ? JSON.stringify(run) : undefined;
  return { status: run.status, request: run.requests[0], saved };
}

// YOUR SDK: the base class of its own errors, if it has one.
await pipe.serve({ hello, evaluate, judge, guard, agent }, sdk.JevError);
