"""Ids that hold the messages they stand for, so that the mock has nothing to remember.

A client of OpenAI's Responses may name an earlier response or item instead of sending it again.
An id is `KIND_PLACE_MESSAGES`, with the messages as compressed JSON in hexadecimal.
"""

import json
import zlib
from collections.abc import Sequence

import msgspec

from jevparity.mock.dialects.turns import Message
from jevparity.mock.messages import MAX_BODY_BYTES


def id_holding(messages: Sequence[Message], kind: str, place: str) -> str:
    """`place` keeps ids apart where the model says the same thing twice."""
    packed = zlib.compress(json.dumps(msgspec.to_builtins(messages)).encode())
    return f"{kind}_{place}_{packed.hex()}"


def messages_in(stored_id: str) -> list[Message]:
    """An id that the mock did not make holds none."""
    try:
        packed = bytes.fromhex(stored_id.rpartition("_")[2])
        text = zlib.decompressobj().decompress(packed, MAX_BODY_BYTES)
        return msgspec.convert(json.loads(text), list[Message])
    except (ValueError, zlib.error, msgspec.ValidationError, RecursionError):
        return []
