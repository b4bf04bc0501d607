"""Parses the JSON that users write: once, quickly, and with no member silently lost."""

import msgspec

from jevparity.wire.canonical import NotJson, may_repeat_a_key, parse_strictly
from jevparity.wire.json_data import Json

_RAW_MEMBERS = msgspec.json.Decoder(dict[str, msgspec.Raw])
_RAW_ITEMS = msgspec.json.Decoder(list[msgspec.Raw])


def parse(text: bytes) -> Json:
    """As `parse_strictly`, but it also refuses a lone surrogate and a number beyond a double."""
    try:
        value: Json = msgspec.json.decode(text)
    except (UnicodeDecodeError, msgspec.MsgspecError, RecursionError) as error:
        raise NotJson(str(error)) from None
    refuse_repeated_keys(text, value)
    return value


def refuse_repeated_keys(text: bytes, value: object) -> None:
    """Raise if the text, from which the value was decoded, has a key twice."""
    if may_repeat_a_key(text, value):
        parse_strictly(text)


def raw_members(text: bytes | msgspec.Raw) -> dict[str, msgspec.Raw]:
    """An object's members, left as text. Anything else has none."""
    try:
        return _RAW_MEMBERS.decode(text)
    except (UnicodeDecodeError, msgspec.MsgspecError, RecursionError):
        return {}


def raw_items(text: bytes | msgspec.Raw) -> list[msgspec.Raw]:
    """An array's items, left as text. Anything else has none."""
    try:
        return _RAW_ITEMS.decode(text)
    except (UnicodeDecodeError, msgspec.MsgspecError, RecursionError):
        return []
