"""Tells what a JSON object was meant to be, however its keys are spelt.

A folder of fixtures holds other files too, which are skipped. So whatever looks like a fixture must
be known for one here, to be run or refused: if it were skipped, a typing slip would pass the run.
"""

from collections.abc import Collection, Iterable, Mapping
from difflib import SequenceMatcher
from functools import lru_cache
from typing import TypeAlias

import msgspec

from jevparity.wire.parsing import raw_items, raw_members

Members: TypeAlias = Mapping[str, msgspec.Raw]
REQUEST_KEYS = ("model", "state", "questions")
UNCHECKED = "not checked: the kit judges by the request and the response alone"
_KEYS_OF_KIND = {"rule": ("rule", "values"), "chain": ("chain", "human")}


@lru_cache(maxsize=4096)
def likeness(written: str, right: str) -> float:
    """From 0 to 1, whatever the case."""
    return SequenceMatcher(None, written[:100].strip().lower(), right.lower()).ratio()


def spelling_of(right: str, keys: Iterable[str]) -> str | None:
    """The key that is, or looks most like, the right one."""
    nearest = max(keys, key=lambda key: (key == right, likeness(key, right)), default=None)
    return nearest if nearest is not None and likeness(nearest, right) >= 0.7 else None


def fixture_kind(members: Members) -> str | None:
    """The kind of fixture that an object was meant to be, if any."""
    if request_key(members) or {"canonicalSha256", "canonicalBytes"} & members.keys():
        return "request"
    story = spelling_of("story", members)
    if story and spelling_of("chain", raw_members(members[story])):
        return "story"
    for kind, keys in _KEYS_OF_KIND.items():
        own, other = (spelling_of(key, members) for key in keys)
        if own and _is_like(kind, members[own]) and (other or kind == "chain"):
            return kind
        if "format" in members and "ask" not in members and (kind in members or (own and other)):
            return kind  # With `ask`, it is a judge's file, which has a rule too.
    return None


def request_key(members: Members) -> str | None:
    """The key of the member that holds a request, or was meant to."""
    if key := spelling_of("request", members):
        inner = raw_members(members[key])
        if spelling_of("questions", inner) or {"model", "state"} <= inner.keys():
            return key
    whole = (key for key, raw in members.items() if raw_members(raw).keys() >= {*REQUEST_KEYS})
    return next(whole, None)


def is_request_body(members: Members) -> bool:
    """Whether an object was meant to be a request's body, with no fixture around it."""
    if is_wrapped_body(members):
        return True
    found = {spelling_of(key, members) for key in REQUEST_KEYS} - {None}
    if len(found) == len(members) >= 2:
        return True
    # Beside other keys it may be another tool's test, unless its questions are as on the wire.
    questions = raw_members(members.get(spelling_of("questions", members) or "", b""))
    is_typed = any("type" in raw_members(question) for question in questions.values())
    return len(found) == len(REQUEST_KEYS) and is_typed


def is_wrapped_body(members: Members) -> bool:
    """Whether an object is a request's body as Cloudflare takes it."""
    return "model" in members and "questions" in raw_members(members.get("input", b""))


def holds_fixtures(value: bytes | msgspec.Raw) -> bool:
    """Whether a list has a fixture among its items, or an object among its members."""
    inside = raw_items(value) or raw_members(value).values()
    return any(fixture_kind(raw_members(item)) for item in inside)


def is_expectation(key: str) -> bool:
    """Whether a key is toolnexus's `expect`, whose form is for its own tests to define."""
    return likeness(key, "expect") >= 0.7


def misspelt_key(keys: Collection[str], known: Iterable[str]) -> str | None:
    """Say which key is a near miss of a known one. Others are allowed: toolnexus has its own."""
    rights = sorted(known)
    for key in (key for key in keys if key not in rights):
        for right in rights:
            # Beside the right key, only a very near one is a slip: `canonicalNote` is not.
            if likeness(key, right) >= (0.85 if right in keys else 0.8):
                return f"unknown key {key!r}; did you mean {right!r}?"
    return None


def misspelt_entries(members: Members) -> str | None:
    """A key that holds fixtures, and looks like `entries` but is not."""
    for key, raw in members.items():
        is_near = key != "entries" and likeness(key, "entries") >= 0.6
        if is_near and holds_fixtures(raw):
            return key
    return None


def _is_like(kind: str, value: msgspec.Raw) -> bool:
    if kind == "rule":
        return spelling_of("kind", raw_members(value)) is not None
    return any(bytes(hook) == b'"judge"' for hook in raw_items(value))
