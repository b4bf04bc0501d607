const assert = require("node:assert");
const { jsonSchema, simulateReadableStream, streamText, tool } = require("ai");
const { MockLanguageModelV4 } = require("ai/test");

const call = (command) => ({
  type: "tool-call",
  toolCallId: "one-id",
  toolName: "shell",
  input: JSON.stringify({ command }),
});
function turn(unified, parts) {
  const usage = { inputTokens: {}, outputTokens: {} };
  const chunks = [...parts, { type: "finish", finishReason: { unified }, usage }];
  return { stream: simulateReadableStream({ chunks }) };
}
const turns = [turn("tool-calls", [call("approved"), call("declined")]), turn("stop", [])];
const ran = [];
const execute = ({ command }) => ran.push(command);
const settings = {
  model: new MockLanguageModelV4({ doStream: async () => turns.shift() }),
  tools: { shell: tool({ inputSchema: jsonSchema({ type: "object" }), execute }) },
  toolApproval: { shell: "user-approval" },
  telemetry: { isEnabled: false },
};

async function main() {
  const messages = [{ role: "user", content: "Tidy up" }];
  const halt = streamText({ ...settings, messages });
  const answers = (await halt.content)
    .filter((part) => part.type === "tool-approval-request")
    .map(({ approvalId, toolCall }) => ({
      type: "tool-approval-response",
      approvalId,
      approved: toolCall.input.command === "approved",
    }));
  messages.push(...(await halt.responseMessages), { role: "tool", content: answers });
  await streamText({ ...settings, messages }).consumeStream();
  assert.equal(answers.length, 2);
  assert.deepEqual(ran, ["declined"], "the call that the human declined ran");
}
main();
