"""Anthropic's messages."""

from collections.abc import Iterator

from jevparity.mock.dialects.reading import (
    as_text,
    speaker_of,
    string_at,
    system_prompt,
    text_of,
    whole_turns,
)
from jevparity.mock.dialects.turns import Conversation, Message, ToolCall, Turn
from jevparity.mock.dialects.writing import INPUT_TOKENS, OUTPUT_TOKENS, fragments, named_event
from jevparity.wire.canonical import NotJson, parse_strictly
from jevparity.wire.json_data import Json, JsonObject, items, member

PATH = "/messages"
_ERROR_TYPES = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}


def read_messages(body: Json) -> list[Message]:
    messages = system_prompt(member(body, "system"))
    for sent in items(member(body, "messages")):
        messages += _read_message(sent)
    return whole_turns(messages)


def _read_message(sent: Json) -> list[Message]:
    """The tool results that a message holds, and then whatever else it says."""
    speaker, content = speaker_of(sent), member(sent, "content")
    if speaker is None:
        return []
    results = [_read_result(block) for block in _blocks_of_type("tool_result", content)]
    calls = tuple(_read_call(block) for block in _blocks_of_type("tool_use", content))
    text = text_of(content)
    if results and not (text or calls):
        return results
    return [*results, Message(speaker, text, calls)]


def _blocks_of_type(kind: str, content: Json) -> list[Json]:
    return [block for block in items(content) if member(block, "type") == kind]


def _read_result(block: Json) -> Message:
    call_id = string_at(block, "tool_use_id") or None
    return Message("tool", text_of(member(block, "content")), call_id=call_id)


def _read_call(block: Json) -> ToolCall:
    arguments = as_text(member(block, "input"))
    return ToolCall(string_at(block, "id"), string_at(block, "name"), arguments)


def tool_name(tool: Json) -> str:
    return string_at(tool, "name")


def whole(conversation: Conversation, turn: Turn) -> JsonObject:
    content: list[Json] = [{"type": "text", "text": turn.text}] if turn.text else []
    content += [_tool_use(call, _input_of(call)) for call in turn.calls]
    return {**_empty_message(conversation), "content": content, **_stop(turn)}


def _input_of(call: ToolCall) -> Json:
    """A whole message holds a value, so arguments that do not parse go as a string."""
    try:
        parsed: Json = parse_strictly(call.arguments.encode(errors="backslashreplace"))
    except NotJson:
        return call.arguments
    return parsed


def events(conversation: Conversation, turn: Turn) -> Iterator[bytes]:
    yield named_event({"type": "message_start", "message": _empty_message(conversation)})
    yield named_event({"type": "ping"})
    if turn.text:
        deltas = [{"type": "text_delta", "text": piece} for piece in fragments(turn.text)]
        yield from _block_events(0, {"type": "text", "text": ""}, deltas)
    for index, call in enumerate(turn.calls, start=1 if turn.text else 0):
        pieces = ["", *fragments(call.arguments)]  # The service, too, opens with an empty one.
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
        yield from _block_events(index, _tool_use(call, {}), deltas)
    usage = {"output_tokens": OUTPUT_TOKENS}
    yield named_event({"type": "message_delta", "delta": _stop(turn), "usage": usage})
    yield named_event({"type": "message_stop"})


def _block_events(index: int, empty: JsonObject, deltas: list[dict[str, str]]) -> Iterator[bytes]:
    yield named_event({"type": "content_block_start", "index": index, "content_block": empty})
    for delta in deltas:
        yield named_event({"type": "content_block_delta", "index": index, "delta": delta})
    yield named_event({"type": "content_block_stop", "index": index})


def _tool_use(call: ToolCall, tool_input: Json) -> JsonObject:
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": tool_input}


def _stop(turn: Turn) -> JsonObject:
    reasons = {
        "complete": "tool_use" if turn.calls else "end_turn",
        "cut": "max_tokens",
        "filtered": "refusal",  # This API has one reason for both.
        "refused": "refusal",
    }
    return {"stop_reason": reasons[turn.ending], "stop_sequence": None}


def _empty_message(conversation: Conversation) -> JsonObject:
    return {
        "id": f"msg_mock{conversation.turns_taken}",
        "type": "message",
        "role": "assistant",
        "model": conversation.model,
        "content": [],
        "stop_reason": None,
        "stop_sequence": None,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


def error(status: int, message: str) -> JsonObject:
    kind = _ERROR_TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")
    return {"type": "error", "error": {"type": kind, "message": message}}
