"""The vendors' own clients, each behind `ask` and `answer`, with strict validation switched on.

`manner` is how a reply is fetched: "whole", or "streamed" through the client's own accumulator.
"""

import json

import anthropic
import openai
from openai.lib.streaming.chat import ChatCompletionStreamState

from jevparity.mock.dialects import ToolCall, Turn

SYSTEM = "Be brief."
PROMPT = "Tidy up the café."
MODEL = "some-model"
TOOLS = ("shell", "read")
_SCHEMA = {"type": "object", "properties": {}}
_OPTIONS = {"api_key": "fake", "max_retries": 0, "timeout": 20, "_strict_response_validation": True}


class OpenAIChat:
    dialect = "openai-chat"

    def __init__(self, origin, manner):
        self.client = openai.OpenAI(base_url=f"{origin}/v1", **_OPTIONS)
        self.manner = manner
        self.history = [
            {"role": "system", "content": SYSTEM},
            {"role": "user", "content": [{"type": "text", "text": PROMPT}]},
        ]

    def ask(self):
        tools = [{"type": "function", "function": {"name": name}} for name in TOOLS]
        asked = {"model": MODEL, "messages": self.history, "tools": tools}
        if self.manner == "whole":
            self.reply = self.client.chat.completions.create(**asked)
        else:
            # The accumulator itself, since the helper around it raises for some endings.
            state = ChatCompletionStreamState()
            for chunk in self.client.chat.completions.create(**asked, stream=True):
                state.handle_chunk(chunk)
            self.reply = state.current_completion_snapshot
        (choice,) = self.reply.choices
        message = choice.message
        self.history.append(message.to_dict())
        calls = [
            ToolCall(call.id, call.function.name, call.function.arguments)
            for call in message.tool_calls or ()
        ]
        if message.refusal:
            return Turn(message.refusal, tuple(calls), "refused")
        finished = "tool_calls" if calls else "stop"
        endings = {finished: "complete", "length": "cut", "content_filter": "filtered"}
        return Turn(message.content or "", tuple(calls), endings[choice.finish_reason])

    def answer(self, results):
        for call_id, text in results.items():
            self.history.append({"role": "tool", "tool_call_id": call_id, "content": text})


class Anthropic:
    dialect = "anthropic"

    def __init__(self, origin, manner):
        self.client = anthropic.Anthropic(base_url=origin, **_OPTIONS)
        self.manner = manner
        self.history = [{"role": "user", "content": PROMPT}]

    def asked(self):
        return {
            "model": MODEL,
            "max_tokens": 100,
            "system": [{"type": "text", "text": SYSTEM}],
            "messages": self.history,
            "tools": [{"name": name, "input_schema": _SCHEMA} for name in TOOLS],
        }

    def ask(self):
        if self.manner == "whole":
            self.reply = self.client.messages.create(**self.asked())
        else:
            with self.client.messages.stream(**self.asked()) as stream:
                self.reply = stream.get_final_message()
        blocks = self.reply.content
        self.history.append({"role": "assistant", "content": blocks})
        text = "".join(block.text for block in blocks if block.type == "text")
        calls = tuple(
            ToolCall(block.id, block.name, json.dumps(block.input, ensure_ascii=False))
            for block in blocks
            if block.type == "tool_use"
        )
        finished = "tool_use" if calls else "end_turn"
        endings = {finished: "complete", "max_tokens": "cut", "refusal": "refused"}
        return Turn(text, calls, endings[self.reply.stop_reason])

    def answer(self, results):
        blocks = [
            {"type": "tool_result", "tool_use_id": call_id, "content": text}
            for call_id, text in results.items()
        ]
        self.history.append({"role": "user", "content": blocks})


class Responses:
    """Sends every earlier item again."""

    dialect = "openai-responses"

    def __init__(self, origin, manner):
        self.client = openai.OpenAI(base_url=f"{origin}/v1", **_OPTIONS)
        self.manner = manner
        self.history = [{"role": "user", "content": PROMPT}]
        self.previous_id = openai.omit

    def ask(self):
        asked = {
            "model": MODEL,
            "instructions": SYSTEM,
            "input": self.history,
            "previous_response_id": self.previous_id,
            "tools": [{"type": "function", "name": name, "parameters": _SCHEMA} for name in TOOLS],
        }
        if self.manner == "whole":
            self.reply = self.client.responses.create(**asked)
        else:
            with self.client.responses.stream(**asked) as stream:
                self.events = list(stream)
            self.reply = self.events[-1].response
        self.remember()
        output = self.reply.output
        calls = tuple(
            ToolCall(item.call_id, item.name, item.arguments)
            for item in output
            if item.type == "function_call"
        )
        parts = [part for item in output if item.type == "message" for part in item.content]
        if parts and parts[0].type == "refusal":
            return Turn(parts[0].refusal, calls, "refused")
        if self.reply.status == "completed":
            return Turn(self.reply.output_text, calls)
        endings = {"max_output_tokens": "cut", "content_filter": "filtered"}
        return Turn(self.reply.output_text, calls, endings[self.reply.incomplete_details.reason])

    def remember(self):
        self.history += self.reply.output

    def answer(self, results):
        for call_id, text in results.items():
            result = {"type": "function_call_output", "call_id": call_id, "output": text}
            self.history.append(result)


class ResponsesByPreviousId(Responses):
    """Sends only what is new."""

    def remember(self):
        self.previous_id, self.history = self.reply.id, []


class ResponsesByReference(Responses):
    """Names the model's earlier items by their ids."""

    def remember(self):
        self.history += [{"type": "item_reference", "id": item.id} for item in self.reply.output]
