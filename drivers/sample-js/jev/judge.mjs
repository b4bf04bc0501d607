import { JevError } from "./errors.mjs";
import { choice } from "./questions.mjs";

/**
 * What to look at, what to ask, and how to rule. `ask` is questions, or a function from the items
 * to questions. `previous` is the last Verdict on the same subject, for hysteresis.
 */
export function judge({ on = (state) => state, ask, rule }) {
  return async (classifier, state, { items = [], previous } = {}) => {
    const questions = typeof ask === "function" ? ask(items) : ask;
    const decision = await classifier.evaluate(await on(state), questions);
    return { ...rule(decision, previous), model: decision.model, calibrated: decision.calibrated };
  };
}

/** An `ask` of one choice among tools, skills or agents. */
export const choiceOver = (key, instructions) => (items) => {
  const options = new Map(items.map((item) => [item.name, item.description ?? item.does]));
  if (options.size < items.length) throw new JevError("two items have one name");
  return { [key]: choice(instructions, Object.fromEntries(options)) };
};

/** Judges in sequence. Each is offered only the items that the last one kept. */
export function tree(...judges) {
  return async (classifier, state, { items = [], previous } = {}) => {
    let verdict;
    let calibrated = true;
    for (const stage of judges) {
      verdict = await stage(classifier, state, { items, previous });
      calibrated &&= verdict.calibrated;
      items = items.filter((item) => verdict.kept.includes(item.name));
      if (items.length === 0) break;
    }
    return { ...verdict, calibrated };
  };
}
