"""Host data in a form that an adapter's JSON parser can neither repair nor spoil."""

import json
import re
from typing import Annotated, TypeAlias

import msgspec

from jevparity.wire.json_data import Json

Value: TypeAlias = Annotated[object, msgspec.Meta(extra_json_schema={"$ref": "#/$defs/Value"})]
"""What `encode` returns."""

_SURROGATE = re.compile("[\ud800-\udfff]")


class Symbol(str):
    """A name that the adapter passes as a keyword or an atom, where its language has them."""

    __slots__ = ()


def encode(value: Json, scramble: bool = False) -> Value:
    """With `scramble`, no map is in sorted order, so a port that never sorts cannot pass."""
    if type(value) is str:
        return value if value.isascii() or not _SURROGATE.search(value) else _code_units(value)
    if isinstance(value, Symbol):
        return {"symbol": str(value)}
    if isinstance(value, dict):
        keys = _unsorted(list(value)) if scramble else value
        return {"map": [[encode(key), encode(value[key], scramble)] for key in keys]}
    if isinstance(value, list):
        return [encode(item, scramble) for item in value]
    if type(value) is int:
        return {"int": str(value)}
    if type(value) is float:
        return {"float": json.dumps(value)}
    return value


def _code_units(text: str) -> dict[str, list[int]]:
    _byte_order_mark, *units = memoryview(text.encode("utf-16", "surrogatepass")).cast("H")
    return {"utf16": units}


def _unsorted(keys: list[str]) -> list[str]:
    return keys[1:] + keys[:1] if keys == sorted(keys) else keys
