const assert = require("node:assert");
const { generateText, jsonSchema, tool } = require("ai");
const { MockLanguageModelV4 } = require("ai/test");

const call = (command) => ({
  type: "tool-call",
  toolCallId: "one-id",
  toolName: "shell",
  input: JSON.stringify({ command }),
});
const turn = (unified, content) => ({
  content,
  finishReason: { unified },
  usage: { inputTokens: {}, outputTokens: {} },
  warnings: [],
});
const turns = [turn("tool-calls", [call("unseen"), call("shown")]), turn("stop", [])];
const ran = [];
const execute = ({ command }) => ran.push(command);
const settings = {
  model: new MockLanguageModelV4({ doGenerate: async () => turns.shift() }),
  tools: { shell: tool({ inputSchema: jsonSchema({ type: "object" }), execute }) },
  toolApproval: { shell: "user-approval" },
  telemetry: { isEnabled: false },
};

async function main() {
  const messages = [{ role: "user", content: "Tidy up" }];
  const halt = await generateText({ ...settings, messages });
  const { approvalId } = halt.content.find(
    (part) => part.type === "tool-approval-request" && part.toolCall.input.command === "shown",
  );
  const answer = { type: "tool-approval-response", approvalId, approved: true };
  messages.push(...halt.responseMessages, { role: "tool", content: [answer] });
  await generateText({ ...settings, messages });
  assert.deepEqual(ran, ["unseen"], "the approval of one call ran the other");
}
main();
