import { JevError } from "./errors.mjs";

/** How true is a statement? `criteria`, if given, describe "true" and "false". */
export const noul = (instructions, criteria) => ({ type: "noul", instructions, criteria });

/** Which option fits? `criteria` map names to descriptions. */
export const choice = (instructions, criteria) => ({ type: "choice", instructions, criteria });

/** Where on a rubric? `criteria` list its levels, which are numbered from 0. */
export const score = (instructions, criteria) => ({ type: "score", instructions, criteria });

export function checkQuestions(questions) {
  if (Object.keys(questions).length === 0) throw new JevError("there are no questions");
  for (const [key, { type, criteria }] of Object.entries(questions)) {
    if (type !== "noul" && Object.keys(criteria ?? {}).length === 0) {
      throw new JevError(`question ${JSON.stringify(key)} has no options`);
    }
  }
}
