// The wire rounds to two decimals. A reply is explained if true probabilities within 0.005 of its
// shares, none negative and summing to 1, could have given it.
const HALF_STEP = 0.005;
const FLOAT_ERROR = 1e-9;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const atMost = (a, b) => a <= b + FLOAT_ERROR;
const least = (share) => Math.max(0, share - HALF_STEP);
const most = (share) => share + HALF_STEP;
/** What is left of 1 when every share is at its least. */
const spare = (shares) => 1 - sum(shares.map(least));

export const explainsSum = (shares) => atMost(0, spare(shares)) && atMost(1, sum(shares.map(most)));

/** Whether the chosen share, at its highest, can top the others while they still sum to 1. */
export function couldLead(chosen, shares) {
  const top = Math.min(most(chosen), least(chosen) + spare(shares));
  const capped = shares.map((share) => Math.min(most(share), top));
  return shares.every((share) => atMost(least(share), top)) && atMost(1, sum(capped));
}

export function explainsScore(score, shares) {
  const levels = [...shares.keys()];
  const lowest = meanFavouring(levels, shares);
  const highest = meanFavouring(levels.toReversed(), shares);
  return atMost(lowest, score + HALF_STEP) && atMost(score - HALF_STEP, highest);
}

/** The mean level, if each share has its least and the rest goes to the levels in this order. */
function meanFavouring(levels, shares) {
  let left = spare(shares);
  let mean = 0;
  for (const level of levels) {
    const share = Math.min(most(shares[level]), least(shares[level]) + left);
    left -= share - least(shares[level]);
    mean += level * share;
  }
  return mean;
}
