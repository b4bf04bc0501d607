// A small System One client, with judges and an agent loop.
export { Agent } from "./agent.mjs";
export { Static, SystemOne } from "./classifier.mjs";
export { BackendError, JevError } from "./errors.mjs";
export { chain, guard, guardrail } from "./hooks.mjs";
export { choiceOver, judge, tree } from "./judge.mjs";
export { choice, noul, score } from "./questions.mjs";
export { atLeast, bands, one, topK } from "./rules.mjs";
