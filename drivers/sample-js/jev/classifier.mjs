import { canonical, encodeRequest } from "./canonical.mjs";
import { decodeDecision } from "./decision.mjs";
import { parseReply, post } from "./endpoint.mjs";
import { JevError } from "./errors.mjs";
import { checkQuestions } from "./questions.mjs";

/** A classifier that asks a live service. */
export class SystemOne {
  #options;

  /** Takes `baseUrl`, `model` and `apiKeyEnv`, and optionally `timeoutMs`, `retries`, `encode`. */
  constructor(options) {
    this.#options = options;
  }

  async evaluate(state, questions) {
    checkQuestions(questions);
    const { model, encode = encodeRequest } = this.#options;
    const reply = await post(this.#options, "/systemone", encode({ model, questions, state }));
    return decodeDecision(reply, questions);
  }
}

/** A classifier that replays records. It has no endpoint, so a miss cannot become a live call. */
export class Static {
  #replies;

  /** Each record has a `state`, its `questions`, and the `reply` as JSON text. */
  constructor(records) {
    this.#replies = new Map(records.map((r) => [canonical([r.state, r.questions]), r.reply]));
  }

  async evaluate(state, questions) {
    const key = canonical([state, questions]);
    if (!this.#replies.has(key)) throw new JevError("no record has this state and questions");
    return decodeDecision(parseReply(this.#replies.get(key)), questions);
  }
}
