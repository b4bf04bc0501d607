"""OpenAI's chat completions."""

from collections.abc import Iterator

from jevparity.mock.dialects.reading import as_text, speaker_of, string_at, text_of, whole_turns
from jevparity.mock.dialects.turns import Conversation, Message, ToolCall, Turn
from jevparity.mock.dialects.writing import (
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    REFUSAL,
    data_event,
    fragments,
)
from jevparity.wire.json_data import Json, JsonObject, items, member

PATH = "/chat/completions"
_USAGE = {
    "prompt_tokens": INPUT_TOKENS,
    "completion_tokens": OUTPUT_TOKENS,
    "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
}


def read_messages(body: Json) -> list[Message]:
    messages = []
    for sent in items(member(body, "messages")):
        if speaker := speaker_of(sent):
            text = text_of(member(sent, "content")) or string_at(sent, "refusal")
            calls = tuple(_read_call(call) for call in items(member(sent, "tool_calls")))
            messages.append(Message(speaker, text, calls, string_at(sent, "tool_call_id") or None))
    return whole_turns(messages)


def _read_call(call: Json) -> ToolCall:
    arguments = as_text(member(call, "function", "arguments"))
    return ToolCall(string_at(call, "id"), string_at(call, "function", "name"), arguments)


def tool_name(tool: Json) -> str:
    return string_at(tool, "function", "name")


def whole(conversation: Conversation, turn: Turn) -> JsonObject:
    message: dict[str, Json] = {"role": "assistant", "content": None, "refusal": None}
    if turn.ending == "refused":
        message["refusal"] = turn.text or REFUSAL
    elif turn.text or not turn.calls:
        message["content"] = turn.text
    if turn.calls:
        message["tool_calls"] = [_call(call, call.arguments) for call in turn.calls]
    choice: JsonObject = {"message": message, "finish_reason": _finish_reason(turn)}
    return {**_envelope(conversation, "chat.completion", choice), "usage": _USAGE}


def events(conversation: Conversation, turn: Turn) -> Iterator[bytes]:
    kind = "chat.completion.chunk"
    for delta in _deltas(turn):
        yield data_event(_envelope(conversation, kind, {"delta": delta, "finish_reason": None}))
    # OpenAI sends usage in a further chunk with no choices, but only to a client that asks for it.
    # On the last choice, it reaches those clients and trips no other.
    last = _envelope(conversation, kind, {"delta": {}, "finish_reason": _finish_reason(turn)})
    yield data_event({**last, "usage": _USAGE})
    yield b"data: [DONE]\n\n"


def _deltas(turn: Turn) -> Iterator[JsonObject]:
    if turn.ending == "refused":
        yield {"role": "assistant", "content": None, "refusal": ""}
        yield from ({"refusal": piece} for piece in fragments(turn.text or REFUSAL))
    else:
        yield {"role": "assistant", "content": None if turn.calls else "", "refusal": None}
        yield from ({"content": piece} for piece in fragments(turn.text))
    for index, call in enumerate(turn.calls):
        yield {"tool_calls": [{"index": index, **_call(call, arguments="")}]}
        for piece in fragments(call.arguments):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


def _call(call: ToolCall, arguments: str) -> JsonObject:
    function = {"name": call.name, "arguments": arguments}
    return {"id": call.id, "type": "function", "function": function}


def _finish_reason(turn: Turn) -> str:
    if turn.ending == "complete" and turn.calls:
        return "tool_calls"
    return {"cut": "length", "filtered": "content_filter"}.get(turn.ending, "stop")


def _envelope(conversation: Conversation, kind: str, choice: JsonObject) -> JsonObject:
    return {
        "id": f"chatcmpl-mock{conversation.turns_taken}",
        "object": kind,
        "created": 0,
        "model": conversation.model,
        "choices": [{"index": 0, "logprobs": None, **choice}],
    }


def error(status: int, message: str) -> JsonObject:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return {"error": {"message": message, "type": kind, "param": None, "code": None}}
