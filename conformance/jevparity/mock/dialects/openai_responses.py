"""OpenAI's Responses."""

from collections.abc import Iterator

from jevparity.mock.dialects import openai_chat
from jevparity.mock.dialects.reading import (
    as_text,
    speaker_of,
    string_at,
    system_prompt,
    text_of,
    whole_turns,
)
from jevparity.mock.dialects.stored_ids import id_holding, messages_in
from jevparity.mock.dialects.turns import Conversation, Message, ToolCall, Turn
from jevparity.mock.dialects.writing import (
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    REFUSAL,
    fragments,
    named_event,
)
from jevparity.wire.json_data import Json, JsonObject, items, member, members

PATH = "/responses"
_INCOMPLETE_REASONS = {"cut": "max_output_tokens", "filtered": "content_filter"}
_USAGE: JsonObject = {
    "input_tokens": INPUT_TOKENS,
    "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
    "output_tokens": OUTPUT_TOKENS,
    "output_tokens_details": {"reasoning_tokens": 0},
    "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
}

error = openai_chat.error


def read_messages(body: Json) -> list[Message]:
    instructions = system_prompt(member(body, "instructions"))
    earlier = messages_in(string_at(body, "previous_response_id"))
    sent = member(body, "input")
    if isinstance(sent, str):
        return [*instructions, *earlier, Message("user", sent)]
    new = whole_turns(message for item in items(sent) for message in _read_item(item))
    return [*instructions, *earlier, *new]


def _read_item(item: Json) -> list[Message]:
    kind, call_id = member(item, "type"), string_at(item, "call_id")
    if kind == "function_call":
        call = ToolCall(call_id, string_at(item, "name"), as_text(member(item, "arguments")))
        return [Message("assistant", calls=(call,))]
    if kind == "function_call_output":
        return [Message("tool", text_of(member(item, "output")), call_id=call_id or None)]
    if speaker := speaker_of(item):
        return [Message(speaker, text_of(member(item, "content")))]
    if kind in ("item_reference", None):  # A reference may leave its type out.
        return messages_in(string_at(item, "id"))
    return []


def tool_name(tool: Json) -> str:
    return string_at(tool, "name")


def whole(conversation: Conversation, turn: Turn) -> JsonObject:
    reason = _INCOMPLETE_REASONS.get(turn.ending)
    status = "incomplete" if reason else "completed"
    output = _output(conversation, turn)
    # Only the item that was being written can be incomplete.
    output[-1] = {**output[-1], "status": status}
    return {
        "id": _response_id(conversation, turn),
        "object": "response",
        "created_at": 0,
        "model": conversation.model,
        "status": status,
        "error": None,
        "incomplete_details": {"reason": reason} if reason else None,
        "output": output,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": _USAGE,
    }


def _response_id(conversation: Conversation, turn: Turn) -> str:
    history = [*conversation.messages, Message("assistant", _words(turn), turn.calls)]
    # The service does not carry instructions over to the next request. A Conversation cannot tell
    # them from a system message that opens the input, so that is left behind as well.
    if history[0].role == "system":
        del history[0]
    return id_holding(history, "resp", str(conversation.turns_taken))


def _words(turn: Turn) -> str:
    return turn.text or (REFUSAL if turn.ending == "refused" else "")


def _output(conversation: Conversation, turn: Turn) -> list[JsonObject]:
    output: list[JsonObject] = []
    words, turn_number = _words(turn), conversation.turns_taken
    if words or not turn.calls:
        part: JsonObject = {"type": "output_text", "text": words, "annotations": []}
        if turn.ending == "refused":
            part = {"type": "refusal", "refusal": words}
        item_id = id_holding([Message("assistant", words)], "msg", str(turn_number))
        output.append({"type": "message", "id": item_id, "role": "assistant", "content": [part]})
    for index, call in enumerate(turn.calls):
        item_id = id_holding([Message("assistant", calls=(call,))], "fc", f"{turn_number}-{index}")
        called = {"call_id": call.id, "name": call.name, "arguments": call.arguments}
        output.append({"type": "function_call", "id": item_id, **called})
    return [{**item, "status": "completed"} for item in output]


def events(conversation: Conversation, turn: Turn) -> Iterator[bytes]:
    for number, event in enumerate(_response_events(whole(conversation, turn))):
        yield named_event({**event, "sequence_number": number})


def _response_events(response: JsonObject) -> Iterator[JsonObject]:
    """The events that build a finished response up from nothing."""
    unfinished: JsonObject = {"status": "in_progress", "incomplete_details": None, "usage": None}
    begun = {**response, **unfinished, "output": []}
    yield {"type": "response.created", "response": begun}
    yield {"type": "response.in_progress", "response": begun}
    for index, item in enumerate(map(members, items(response["output"]))):
        is_call = item["type"] == "function_call"
        blank: JsonObject = {"arguments": ""} if is_call else {"content": []}
        added = {**item, **blank, "status": "in_progress"}
        yield {"type": "response.output_item.added", "output_index": index, "item": added}
        for event in _call_events(item) if is_call else _message_events(item):
            yield {**event, "output_index": index, "item_id": item["id"]}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": f"response.{response['status']}", "response": response}


def _call_events(call: JsonObject) -> Iterator[JsonObject]:
    kind, arguments = "response.function_call_arguments", string_at(call, "arguments")
    for piece in fragments(arguments):
        yield {"type": f"{kind}.delta", "delta": piece}
    yield {"type": f"{kind}.done", "name": call["name"], "arguments": arguments}


def _message_events(message: JsonObject) -> Iterator[JsonObject]:
    part = members(items(message["content"])[0])
    field = "refusal" if part["type"] == "refusal" else "text"
    kind, words = f"response.{part['type']}", string_at(part, field)
    yield {"type": "response.content_part.added", "content_index": 0, "part": {**part, field: ""}}
    for piece in fragments(words):
        yield {"type": f"{kind}.delta", "content_index": 0, "delta": piece, "logprobs": []}
    yield {"type": f"{kind}.done", "content_index": 0, field: words, "logprobs": []}
    yield {"type": "response.content_part.done", "content_index": 0, "part": part}
