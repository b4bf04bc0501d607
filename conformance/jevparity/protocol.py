"""The adapter protocol's handshake and values. fixtures/schemas/protocol.json defines it."""

import json
import re
from typing import Any

import msgspec

from jevparity import catalogue
from jevparity.errors import KitError, unknown

VERSION = 1
_SURROGATE = re.compile("[\ud800-\udfff]")


class Symbol(str):
    """A name that the adapter passes as a keyword or an atom, where its language has them."""

    __slots__ = ()


class Composition(msgspec.Struct, frozen=True):
    """A way in which an SDK attaches and combines before-tool hooks."""

    name: str
    description: str
    positions: tuple[str, ...] = ()
    verdicts: tuple[str, ...] = ("allow", "deny", "ask")
    resume: bool = False
    wider: bool = False
    any_length: bool = True


class Sdk(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    version: str
    location: str | None = None
    """The file or folder that the adapter loaded the SDK from, where it can tell."""


class Hello(msgspec.Struct, frozen=True):
    """What an adapter says of itself."""

    protocol: int
    sdk: Sdk
    runtime: str
    capabilities: tuple[str, ...]
    lacks: dict[str, str] = {}
    options: dict[str, str] = {}
    appends_v1: bool = False
    compositions: tuple[Composition, ...] = ()
    llm_reply_template: str | None = None

    def features(self) -> frozenset[str]:
        """The capabilities claimed, and the traits that the runtime has."""
        return catalogue.expanded([*self.capabilities, *catalogue.TRAITS]) - self.lacks.keys()


def read_hello(said: dict[str, Any]) -> Hello:
    """Refuse a handshake whose claims would go untested."""
    hello = msgspec.convert(said, Hello)
    if hello.protocol != VERSION:
        raise KitError(f"the adapter speaks protocol {hello.protocol}, and the kit {VERSION}")
    for trait in hello.lacks.keys() - catalogue.TRAITS.keys():
        raise KitError(unknown("runtime trait", trait, catalogue.TRAITS))
    ways, features = hello.compositions, hello.features()
    backing = {
        "host.loop": (bool(ways), "a composition"),
        "host.resume": (any(way.resume for way in ways), "a composition with resume"),
        "guard.slots": (any(way.wider for way in ways), "a composition with wider"),
        "guard.composed": (any(way.positions for way in ways), "a composition with positions"),
    }
    for feature, (declared, what) in backing.items():
        if feature in features and "host.loop" in features and not declared:
            raise KitError(f"the adapter claims {feature}, so its handshake needs {what}")
    if len({way.name for way in ways}) < len(ways):
        raise KitError("two of the adapter's compositions have one name")
    return hello


def encode(value: Any, scramble: bool = False) -> Any:
    """Host data in the protocol's form. `scramble` keeps each map out of sorted order."""
    kind = type(value)
    if kind is str:
        return value if value.isascii() or not _SURROGATE.search(value) else _code_units(value)
    if kind is dict:
        keys = _unsorted(list(value)) if scramble else value
        return {"map": [[encode(key), encode(value[key], scramble)] for key in keys]}
    if kind is list:
        return [encode(item, scramble) for item in value]
    if kind is Symbol:
        return {"symbol": str(value)}
    if kind is int:
        return {"int": str(value)}
    return {"float": json.dumps(value)} if kind is float else value


def _code_units(text: str) -> dict[str, list[int]]:
    return {"utf16": memoryview(text.encode("utf-16", "surrogatepass")).cast("H").tolist()[1:]}


def _unsorted(keys: list[str]) -> list[str]:
    return keys[1:] + keys[:1] if keys == sorted(keys) else keys
