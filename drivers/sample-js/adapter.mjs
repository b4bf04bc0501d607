// The adapter for the sample SDK. It only translates: it sorts, checks and retries nothing.
import * as sdk from "./jev/index.mjs"; // YOUR SDK: import it here.
import { encodeNaively } from "./jev/naive.mjs";
import { post, serve, value, warn } from "../pipes/js/pipe.mjs";

function hello() {
  // YOUR SDK: name it, and claim only what it has. Start with ["wire"].
  return {
    protocol: 1,
    sdk: { name: "sample-js", version: "1.0.0" },
    runtime: `Node.js ${process.versions.node}`,
    capabilities: ["wire", "structured", "canonical", "static", "rules", "host", "guard"],
    compositions: [
      {
        name: "list",
        description: "new Agent({ hooks: [a, b] }).run",
        positions: ["first", "middle", "last"],
        verdicts: ["allow", "deny", "ask"],
        resume: true,
        wider: true,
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

function classifier(spec) {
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
  const decision = await client.evaluate(value(message.state), questions(message.questions));
  const { inputTokens, outputTokens } = decision.usage;
  return { ...decision, usage: { input_tokens: inputTokens, output_tokens: outputTokens } };
}

const rules = {
  one: sdk.one,
  top_k: ({ k }) => sdk.topK(k),
  at_least: ({ threshold }) => sdk.atLeast(threshold),
  bands: ({ ask_at, deny_at, expected, hysteresis, allow_uncalibrated: allowUncalibrated }) =>
    sdk.bands(ask_at, deny_at, { expected, hysteresis, allowUncalibrated, warn }),
};

function judge(message) {
  // YOUR SDK: build its judges, and return its Verdict.
  const stages = message.judges.map(({ on, choice_over: over, questions: asked, rule }) =>
    sdk.judge({
      on: on && ((state) => Object.fromEntries(on.map((key) => [key, state[key]]))),
      ask: asked ? questions(asked) : sdk.choiceOver("pick", over),
      rule: rules[rule.kind](rule),
    }),
  );
  const items = message.items.map(({ kind, name, description }) =>
    kind === "agent" ? { name, does: description } : { name, description },
  );
  return sdk.tree(...stages)(classifier(message.classifier), value(message.state), { items });
}

function hook(spec) {
  // YOUR SDK: its guard, and a host's own hook.
  if (spec.kind === "judge") {
    const ask = { risk: sdk.score("How risky is this call?", spec.levels) };
    const policy = { only: spec.only, failOpen: !spec.fail_closed };
    const risk = sdk.judge({ ask, rule: rules.bands(spec) });
    return sdk.guard(risk, classifier(spec.classifier), policy);
  }
  return (call) => {
    const { verdict, reason, request } = spec.rulings[call.arguments.command] ?? {};
    if (verdict === "deny") return { deny: reason };
    if (verdict === "ask") return { ask: [request] };
  };
}

async function guard(message) {
  const { deny, ask } = (await hook(message.guard)(message.call)) ?? {};
  if (deny !== undefined) return { verdict: "deny", reason: deny };
  return ask ? { verdict: "ask", request: ask[0] } : { verdict: "allow" };
}

function guardrail({ returns, async: isAsync }) {
  return sdk.guardrail(isAsync ? async () => value(returns) : () => value(returns));
}

async function agent({ chat, prompt, tools, hooks, wider_hook: wider, guardrail: rail, human }) {
  // YOUR SDK: build its agent, with any built-in tools off, and run it.
  const ask = async (request) => JSON.parse(await post(human.url, request));
  const actor = new sdk.Agent({
    runtime: { chat: endpoint(chat), hooks: wider && [hook(wider)] },
    tools: tools?.map(({ url, ...tool }) => ({ ...tool, run: (given) => post(url, given) })),
    hooks: [...(rail ? [guardrail(rail)] : []), ...hooks.map(hook)],
    waitFor: human?.via === "wait_for" ? ask : undefined,
  });
  let run = await actor.run(prompt);
  while (run.status === "pending" && human?.via === "resume") {
    const answer = await ask(run.requests[0]);
    if (answer === null) break;
    run = await actor.resume(run, answer);
  }
  return { status: run.status, text: run.text, request: run.requests?.[0] };
}

// YOUR SDK: the base class of its own errors.
await serve({ hello, evaluate, judge, guard, agent }, sdk.JevError);
