"""Checks one fixture, so that a fault in it is never taken for a port's."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from jevparity.cases.data.recognising import (
    UNCHECKED,
    fixture_kind,
    is_expectation,
    misspelt_key,
    request_key,
)
from jevparity.cases.judging.story import Story
from jevparity.catalogue import requirement
from jevparity.errors import KitError, unknown
from jevparity.schemas import schema, violation
from jevparity.wire import limits
from jevparity.wire.canonical import digest, expected_bytes
from jevparity.wire.json_data import Json, JsonObject, items, leaves, member, members, number
from jevparity.wire.parsing import parse, raw_members
from jevparity.wire.replies import reply_fault

MAX_INTEGER = 2**53 - 1
_RECORDED_BYTES = ("canonicalSha256", "canonical", "canonicalBytes")
_QUESTION_KEYS = ("type", "instructions", "criteria")


@dataclass(frozen=True, slots=True)
class Fixture:
    """A checked entry. It is kept as text, which is a tenth of its size when parsed."""

    name: str
    kind: str
    text: bytes
    requirement: str = "canonical.bytes"
    has_response: bool = False
    rejects: bool = False
    structured: bool = False
    oversized: bool = False
    """Near or over the token budget, so that a port which chunks need not send it whole."""
    since: int = 1
    awkward: str | None = None
    """An input in it that some SDKs' types cannot hold."""

    def parsed(self) -> dict[str, Any]:
        entry: dict[str, Any] = msgspec.json.decode(self.text)
        return entry


def checked_fixture(name: str, text: bytes, label: str, not_run: dict[str, str]) -> Fixture:
    """Raises KitError or NotJson if it is faulty. What goes unchecked is noted in `not_run`."""
    entry = members(parse(text))
    # Most fixtures have too few brackets to nest that deep, and are spared the walk.
    if text.count(b"{") + text.count(b"[") > limits.MAX_DEPTH and limits.nests_too_deeply(entry):
        raise KitError(f"it nests deeper than {limits.MAX_DEPTH} levels")
    kind = _kind(entry, text)
    known = schema("fixture")["$defs"][f"{kind}_fixture"]["properties"]
    if misspelling := misspelt_key(entry, known):
        raise KitError(misspelling)
    if fault := violation(f"fixture#{kind}_fixture", entry):
        raise KitError(fault)
    since = msgspec.convert(entry.get("since", 1), int, strict=False)
    if kind == "rule":
        _check_values(entry)
    if kind == "story":
        _check_story(entry["story"])
    if kind != "request":
        return Fixture(name, kind, text, since=since)
    request = members(entry["request"])
    questions = members(request["questions"])
    _check_request(request)
    if not entry.keys().isdisjoint(_RECORDED_BYTES):
        _check_recorded_bytes(entry, expected_bytes(str(request["model"]), questions))
    rejects, response = bool(entry.get("rejects")), entry.get("response")
    invalid = None if response is None else reply_fault(questions, response)
    if rejects and not invalid:
        raise KitError("it says `rejects`, but its response is valid or missing")
    if invalid and not rejects:
        not_run[f"{label}: the response of {name}"] = f"run for bytes only, since {invalid}"
    for key, reason in _unchecked(entry):
        not_run[f"{label}: the {key} of {name}"] = reason
    own = requirement(str(entry.get("requirement", "canonical.bytes"))).id
    if not own.startswith("canonical."):
        raise KitError(f"a fixture's requirement is one of canonical.*, not {own}")
    return Fixture(
        name,
        kind,
        text,
        own,
        has_response=response is not None and not invalid,
        rejects=rejects,
        structured=any(_is_structured(members(question)) for question in questions.values()),
        oversized=limits.maybe_too_large(request["state"], questions),
        since=since,
        awkward=next(filter(None, map(_awkward_part, questions.values())), None),
    )


def _check_story(story: Json) -> None:
    try:
        msgspec.convert(story, Story)
    except msgspec.ValidationError as error:
        raise KitError(f"story: {error}") from None


def _kind(entry: JsonObject, text: bytes) -> str:
    for kind in ("request", "rule", "chain", "story"):
        if kind in entry:
            return kind
    written = raw_members(text)
    if key := request_key(written):
        raise KitError(f"unknown key {key!r}; did you mean 'request'?")
    return fixture_kind(written) or "request"


def _unchecked(entry: JsonObject) -> Iterator[tuple[str, str]]:
    """The keys whose author may well think that they are checked."""
    for key, value in entry.items():
        if is_expectation(key):
            yield key, UNCHECKED
        elif "response" not in entry and "answers" in members(value):
            yield key, "not served: a fixture's reply goes under `response`"


def _awkward_part(question: Json) -> str | None:
    options = members(member(question, "criteria")) if member(question, "type") == "choice" else {}
    if len(options) == 1:
        return "a choice with one option"
    return "a null description" if None in options.values() else None


def _is_structured(question: JsonObject) -> bool:
    """Whether it holds more than the plain text that every port can express."""
    criteria = question.get("criteria")
    texts = [*items(criteria), *members(criteria).values()]
    plain = (str, type(None)) if question["type"] == "choice" else str
    one_sided = question["type"] == "noul" and "criteria" in question and len(texts) < 2
    if one_sided or not isinstance(question.get("instructions"), str):
        return True
    return not all(isinstance(text, plain) for text in texts)


def _check_request(request: JsonObject) -> None:
    for key, written in members(request["questions"]).items():
        question = members(written)
        for extra in sorted(question.keys() - _QUESTION_KEYS):
            raise KitError(f"question {key!r}: {unknown('key', extra, _QUESTION_KEYS)}")
        if "instructions" not in question or question.get("criteria", ()) is None:
            raise KitError(f"question {key!r}: write instructions, and leave null criteria out")
        sides = members(question.get("criteria")).keys()
        if question["type"] == "noul" and sides - {"true", "false"}:
            raise KitError(f"question {key!r}: a noul's criteria are `true` and `false`")
    if _numbers(request["questions"]):
        raise KitError("its questions hold a number, and numbers have no canonical spelling")
    if any(type(n) is int and abs(n) > MAX_INTEGER for n in _numbers(request["state"])):
        raise KitError("its state holds an integer beyond 2^53 - 1, which not every port can hold")


def _check_recorded_bytes(entry: JsonObject, expected: bytes) -> None:
    actual = digest(expected), expected.decode(), len(expected)
    for key, value in zip(_RECORDED_BYTES, actual, strict=True):
        recorded = entry.get(key, value)
        if (str(recorded).lower() if key == "canonicalSha256" else recorded) != value:
            raise KitError(f"its {key} does not match its own request, which gives {value!s:.200}")


def _check_values(entry: JsonObject) -> None:
    values = _numbers(entry["values"])
    if any(round(value, 2) != value for value in values):
        raise KitError("its values have more than the two decimals that the wire carries")
    if member(entry, "rule", "kind") != "bands" and round(sum(values), 2) != 1:
        raise KitError("its values are the probabilities of a choice, and must add up to 1")
    rule = {key: n for key, n in members(entry["rule"]).items() if isinstance(n, int | float)}
    sound = rule.get("k", 1) >= 1 and 0 <= rule.get("threshold", 0) <= 1
    if not sound or not 0 <= rule.get("ask_at", 0) < rule.get("deny_at", 3) <= 3:
        raise KitError("its rule needs k >= 1, 0 <= threshold <= 1, 0 <= ask_at < deny_at <= 3")


def _numbers(value: Json) -> list[float]:
    return [found for found in map(number, leaves(value)) if found is not None]
