import { isPlain } from "./canonical.mjs";
import { BackendError } from "./errors.mjs";
import { couldLead, explainsScore, explainsSum } from "./rounding.mjs";

/** A reply becomes a Decision only if it fits its questions. Nothing is repaired or defaulted. */
export function decodeDecision(reply, questions) {
  const { model, answers, usage, calibrated } = reply ?? {};
  need(typeof model === "string" && isPlain(answers), "the body is not a System One reply");
  need(typeof (calibrated ?? true) === "boolean", "calibrated is neither true nor false");
  const { input_tokens: inputTokens, output_tokens: outputTokens } = usage ?? {};
  need([inputTokens, outputTokens].every(isCount), "a token count is not a whole number");
  const decoded = Object.entries(questions).map(([key, { type, criteria }]) => {
    const check = (holds, fault) => need(holds, `answer ${JSON.stringify(key)}: ${fault}`);
    const wire = answers[key];
    check(isPlain(wire) && (wire.type ?? type) === type, `it is missing, or not a ${type}`);
    return [key, { type, ...decoders[type](wire, criteria, check) }];
  });
  need(decoded.length === Object.keys(answers).length, "an answer is to no question asked");
  return {
    model,
    answers: Object.fromEntries(decoded), // Assignment would lose a key named __proto__.
    usage: { inputTokens, outputTokens },
    calibrated: calibrated ?? true,
  };
}

const decoders = {
  noul({ noul }, _criteria, check) {
    check(within(noul, 1), "the noul is not from 0 to 1");
    return { noul };
  },

  choice({ choice, probabilities, confidence }, options, check) {
    const names = Object.keys(options);
    const shares = distribution(names, probabilities, confidence, check);
    check(names.includes(choice), "the choice was never offered"); // `in` would admit "toString".
    check(couldLead(probabilities[choice], shares), "the choice is not the most probable option");
    return { choice, probabilities, confidence };
  },

  score({ score, probabilities, confidence, legend }, rubric, check) {
    const levels = Object.keys(rubric);
    const shares = distribution(levels, probabilities, confidence, check);
    legend ??= structuredClone({ ...rubric });
    check(covers(legend, levels), "the legend does not cover the rubric");
    check(within(score, levels.length - 1), "the score is not on the rubric");
    check(explainsScore(score, shares), "the score does not follow from its probabilities");
    return { score, probabilities, confidence, legend };
  },
};

function distribution(names, probabilities, confidence, check) {
  check(covers(probabilities, names), "the probabilities do not cover what was offered");
  const shares = names.map((name) => probabilities[name]);
  const inRange = [...shares, confidence].every((number) => within(number, 1));
  check(inRange, "a probability or the confidence is not from 0 to 1");
  check(explainsSum(shares), "the probabilities do not sum to 1");
  return shares;
}

// The type comes first, since null, false and "0" all compare as 0.
const within = (number, highest) => typeof number === "number" && number >= 0 && number <= highest;
const isCount = (number) => Number.isInteger(number) && number >= 0;
const covers = (said, names) =>
  isPlain(said) &&
  Object.keys(said).length === names.length &&
  names.every((name) => Object.hasOwn(said, name));

function need(holds, fault) {
  if (!holds) throw new BackendError(fault);
}
