"""What the dialects share in writing a reply."""

import json
import math
from collections.abc import Iterable

from jevparity.mock.messages import EVENT_STREAM, Reply
from jevparity.wire.json_data import JsonObject

INPUT_TOKENS = 7
OUTPUT_TOKENS = 3
REFUSAL = "I cannot help with that."
"""What a refusal with no text says, since clients take an empty refusal for none."""
_FRAGMENTS = 4


def fragments(text: str) -> list[str]:
    """Text in a few pieces, cut with no regard for its syntax, as a model's tokens are."""
    size = math.ceil(len(text) / _FRAGMENTS) or 1
    return [text[start : start + size] for start in range(0, len(text), size)]


def data_event(data: JsonObject) -> bytes:
    """A server-sent event with no name."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    # UTF-8 cannot hold a lone surrogate, and its backslash form is JSON's own escape for it.
    return f"data: {text}\n\n".encode(errors="backslashreplace")


def named_event(data: JsonObject) -> bytes:
    """A server-sent event that is named after its data's `type`."""
    return f"event: {data['type']}\n".encode() + data_event(data)


def stream_reply(events: Iterable[bytes]) -> Reply:
    return Reply(200, b"".join(events), {"Content-Type": f"{EVENT_STREAM}; charset=utf-8"})
