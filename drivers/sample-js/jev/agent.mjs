import { isPlain } from "./canonical.mjs";
import { post } from "./endpoint.mjs";
import { BackendError, JevError } from "./errors.mjs";
import { chain } from "./hooks.mjs";

const MAX_TURNS = 20;

/**
 * A chat model with tools. Its `runtime`, `{chat, hooks}`, is what agents share: those hooks are
 * heard before the agent's own, and never replaced. Without `waitFor`, a Request halts the run.
 *
 * A run is plain JSON, so a pending one can be saved. Keep it where only the host can write. The
 * first of its `calls` is in hand; once the hooks are heard, `requests` are what that call awaits.
 */
export class Agent {
  #chat;
  #tools;
  #hook;
  #waitFor;

  constructor({ runtime, tools = [], hooks = [], waitFor }) {
    this.#chat = runtime.chat;
    this.#tools = tools;
    this.#hook = chain(...(runtime.hooks ?? []), ...hooks);
    this.#waitFor = waitFor;
  }

  /** Gives a run whose `status` is "done", "pending" or "incomplete". */
  async run(prompt) {
    const messages = [{ role: "user", content: prompt }];
    return this.#loop({ messages, calls: [], requests: null, turns: 0 });
  }

  /** Goes on from a pending run, with the very call that its Request was raised for. */
  async resume(pending, answer) {
    const run = structuredClone(pending);
    applyAnswer(run, answer);
    return this.#loop(run);
  }

  async #loop(run) {
    for (;;) {
      if (run.requests?.length > 0) {
        if (!this.#waitFor) return { ...run, status: "pending" };
        applyAnswer(run, await this.#waitFor(run.requests[0]));
      } else if (run.calls.length > 0) {
        await this.#advance(run);
      } else if (run.turns++ < MAX_TURNS) {
        const message = await this.#complete(run.messages);
        run.messages.push(message);
        run.calls = [...(message.tool_calls ?? [])];
        if (run.calls.length === 0) return { ...run, status: "done", text: message.content ?? "" };
      } else {
        return { ...run, status: "incomplete" };
      }
    }
  }

  /** Puts the call in hand to the hooks or, once they have been heard, runs it. */
  async #advance(run) {
    const [{ id, function: wanted }] = run.calls;
    const tool = this.#tools.find(({ name }) => name === wanted.name);
    const given = parseArguments(wanted.arguments);
    if (!tool || !isPlain(given)) {
      settle(run, "error: no such tool, or the arguments are not an object");
    } else if (run.requests === null) {
      const { deny, ask } = await this.#hook({ id, name: tool.name, arguments: given });
      if (deny === undefined) run.requests = ask;
      else settle(run, `error: denied: ${deny}`);
    } else {
      try {
        settle(run, String(await tool.run(given)));
      } catch (error) {
        settle(run, `error: ${error}`); // The model may recover.
      }
    }
  }

  async #complete(messages) {
    const tools = this.#tools.map(({ name, description, parameters = { type: "object" } }) => ({
      type: "function",
      function: { name, description, parameters },
    }));
    // Providers refuse an empty list of tools.
    const request = { model: this.#chat.model, messages, ...(tools.length > 0 && { tools }) };
    const reply = await post(this.#chat, "/chat/completions", JSON.stringify(request));
    const message = reply?.choices?.[0]?.message;
    if (!isPlain(message)) throw new BackendError("the body is not a chat completion");
    return message;
  }
}

function applyAnswer(run, answer) {
  const request = run.requests?.shift();
  if (!request || answer?.id !== request.id) {
    throw new JevError("this is no answer to the pending Request");
  }
  if (answer.ok !== true) settle(run, "error: a human declined this call");
}

function settle(run, content) {
  run.messages.push({ role: "tool", tool_call_id: run.calls.shift().id, content });
  run.requests = null;
}

function parseArguments(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
