// A hook takes a call, `{id, name, arguments}`, and may be async. It returns `{deny: reason}`,
// `{ask: [request]}`, or nothing to pass the call on. It has no way to override another hook.
import { randomUUID } from "node:crypto";
import { canonical } from "./canonical.mjs";
import { BackendError, JevError } from "./errors.mjs";

const REMEMBERED_CALLS = 1024;

/** Hears every hook before a human is asked, so an approval can never skip a denial. */
export function chain(...hooks) {
  return async (call) => {
    const ask = [];
    for (const hook of hooks) {
      const ruling = await hook(call);
      if (ruling === undefined) continue;
      if (typeof ruling?.deny === "string") return ruling;
      if (!Array.isArray(ruling?.ask)) throw new JevError("a hook returned neither deny nor ask");
      ask.push(...ruling.ask);
    }
    return { ask };
  };
}

/** Makes a hook of a check that returns "allow", or the reason to deny. */
export const guardrail = (check) => async (call) => {
  const verdict = await check(call); // Not awaited, a promise would read as a reason.
  if (typeof verdict !== "string") throw new JevError('a guardrail returns "allow" or a reason');
  return verdict === "allow" ? undefined : { deny: verdict };
};

/** Makes a hook of a judge that rules by bands on the state `{tool, arguments}`. */
export function guard(judge, classifier, { only, failOpen = false } = {}) {
  const lastVerdicts = new Map(); // For hysteresis.
  return async (call) => {
    if (only && !only.includes(call.name)) return;
    const state = { tool: call.name, arguments: call.arguments };
    let verdict;
    try {
      const subject = canonical(state);
      verdict = await judge(classifier, state, { previous: lastVerdicts.get(subject) });
      if (lastVerdicts.size >= REMEMBERED_CALLS) lastVerdicts.clear();
      lastVerdicts.set(subject, verdict);
    } catch (error) {
      if (failOpen && error instanceof BackendError) return;
      return { deny: `the judge could not rule: ${error.message}` };
    }
    const { kept, evidence, model } = verdict;
    if (kept[0] === "allow") return;
    if (kept[0] !== "ask") return { deny: `the judge rated this call ${JSON.stringify(evidence)}` };
    const prompt = `Approve this call to ${call.name}?`;
    const data = { call: state, evidence, model };
    return { ask: [{ id: randomUUID(), kind: "approval", prompt, data }] };
  };
}
