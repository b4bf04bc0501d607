"""What the dialects share in reading a request. A port may have sent any shape at all."""

import json
from collections.abc import Iterable
from itertools import groupby

from jevparity.mock.dialects.turns import Message, Speaker
from jevparity.wire.json_data import Json, member

_SPEAKERS: dict[str, Speaker] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
}


def string_at(value: Json, *path: str) -> str:
    """The string at a path of keys, or an empty one."""
    found = member(value, *path)
    return found if isinstance(found, str) else ""


def speaker_of(message: Json) -> Speaker | None:
    """None for a role that no API has, since no model would hear that message."""
    return _SPEAKERS.get(string_at(message, "role"))


def as_text(value: Json) -> str:
    """A string as it is, and any other value as JSON."""
    try:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    except RecursionError:
        return "(nested too deeply to read)"


def text_of(content: Json) -> str:
    """The words of a message's content, which is a string or a list of parts."""
    if isinstance(content, list):
        return "".join(string_at(part, "text") or string_at(part, "refusal") for part in content)
    return "" if content is None else as_text(content)


def system_prompt(content: Json) -> list[Message]:
    """A request's top-level instructions as a message, unless they are empty."""
    text = text_of(content)
    return [Message("system", text)] if text else []


def whole_turns(messages: Iterable[Message]) -> list[Message]:
    """Join neighbouring assistant messages, since a client may send one turn as several."""
    joined: list[Message] = []
    for role, group in groupby(messages, lambda message: message.role):
        neighbours = list(group)
        if role == "assistant":
            text = "".join(message.text for message in neighbours)
            calls = tuple(call for message in neighbours for call in message.calls)
            joined.append(Message(role, text, calls))
        else:
            joined += neighbours
    return joined
