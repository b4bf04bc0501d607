// A rule takes a Decision, and gives what it `kept` with the `evidence` behind that.
import { byCodePoint } from "./canonical.mjs";
import { JevError } from "./errors.mjs";

// Identical calls spread over about 0.05, so a nearer boundary flips from run to run.
const CLEARANCE = 0.1;
const BANDS = ["allow", "ask", "deny"];

/** Keeps the chosen option, or the most probable of several nouls. */
export const one = () => (decision) => {
  const { kept, evidence } = topK(1)(decision);
  return { kept: [Object.values(decision.answers)[0].choice ?? kept[0]], evidence };
};

/** Keeps the `k` most probable. */
export const topK = (k) => ranking((_share, place) => place < k);

/** Keeps all whose probability is `threshold` or more. */
export const atLeast = (threshold) => ranking((share) => share >= threshold);

const ranking = (keeps) => (decision) => {
  const [first, ...others] = Object.values(decision.answers);
  const isChoice = first.type === "choice" && others.length === 0;
  const evidence = isChoice ? first.probabilities : valuesOf(decision, ["noul"]);
  const kept = Object.keys(evidence)
    .sort((a, b) => evidence[b] - evidence[a] || byCodePoint(a, b))
    .filter((name, place) => keeps(evidence[name], place));
  return { kept, evidence };
};

/**
 * Keeps "allow" below `askAt`, "deny" from `denyAt` and "ask" between. The strictest wins.
 * To leave the previous Verdict's band, a value must fall `hysteresis` below its boundary.
 */
export function bands(askAt, denyAt, options = {}) {
  const { expected = [], hysteresis = 0, allowUncalibrated, warn = process.emitWarning } = options;
  if (!(askAt <= denyAt && hysteresis >= 0)) {
    throw new JevError("bands need askAt <= denyAt, and a hysteresis of 0 or more");
  }
  for (const boundary of hysteresis ? [] : [askAt, denyAt]) {
    const near = expected.filter((value) => Math.abs(value - boundary) < CLEARANCE - 1e-9);
    if (near.length > 0) warn(`the boundary ${boundary} is too near the expected ${near}`);
  }
  return (decision, previous) => {
    if (!decision.calibrated && !allowUncalibrated) {
      throw new JevError("bands refuse an uncalibrated Decision");
    }
    const evidence = valuesOf(decision, ["noul", "score"]);
    const worst = Math.max(...Object.values(evidence));
    const held = BANDS.indexOf(previous?.kept[0]);
    const passed = [askAt, denyAt].filter(
      (edge, at) => worst >= edge - (at < held ? hysteresis : 0),
    );
    return { kept: [BANDS[passed.length]], evidence };
  };
}

function valuesOf({ answers }, types) {
  const values = Object.entries(answers).map(([key, answer]) => {
    if (!types.includes(answer.type)) throw new JevError(`this rule cannot rule on ${key}`);
    return [key, answer.noul ?? answer.score];
  });
  return Object.fromEntries(values);
}
