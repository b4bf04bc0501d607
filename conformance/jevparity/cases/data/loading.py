"""Reads fixture files, in the kit's format or in toolnexus's. A faulty one stops the run."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from jevparity.catalogue import requirement
from jevparity.errors import KitError, unknown
from jevparity.files import read_json_bytes
from jevparity.schemas import schema, violation
from jevparity.wire import limits
from jevparity.wire.canonical import TOKEN, NotJson, digest, expected_bytes, parse_strictly
from jevparity.wire.replies import reply_fault

MAX_DEPTH = 64
MAX_INTEGER = 2**53 - 1
# Ports estimate tokens in their own ways, and keep margins of their own.
_BUDGET_SHARE = 0.75
_SURELY_FITS = _BUDGET_SHARE * limits.QUESTION_TOKENS * limits.BYTES_PER_TOKEN
_KINDS = ("request", "rule", "chain")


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

    def parsed(self) -> dict[str, Any]:
        entry: dict[str, Any] = msgspec.json.decode(self.text)
        return entry


@dataclass(slots=True)
class Library:
    """The fixtures under some paths, and the files there that were not run."""

    fixtures: list[Fixture] = field(default_factory=list)
    not_run: dict[str, str] = field(default_factory=dict)

    def digest(self) -> str | None:
        """Equal for the same fixtures, wherever they are kept and however they were saved."""
        total = hashlib.sha256()
        for fixture in self.fixtures:
            total.update(msgspec.json.format(fixture.text, indent=-1))
        return total.hexdigest() if self.fixtures else None


class _File(msgspec.Struct):
    name: Any = None
    entries: list[msgspec.Raw] | None = None


def load_fixtures(paths: Iterable[Path]) -> Library:
    """Read files, and folders at any depth."""
    library = Library()
    names: dict[str, int] = {}
    for path in paths:
        if not path.exists():
            raise KitError(f"{path}: no such file or folder of fixtures")
        before = len(library.fixtures)
        for file, place in _files(path):
            label = _printable(place)
            for fixture, name in _read(file, label, library.not_run):
                names[name] = names.get(name, 0) + 1
                unique = name if names[name] == 1 else f"{name}~{names[name]}"
                try:
                    library.fixtures.append(
                        checked_fixture(unique, fixture, label, library.not_run)
                    )
                except (KitError, NotJson) as fault:
                    raise KitError(f"{file}: faulty fixture {name!r}: {fault}") from None
        if len(library.fixtures) == before:
            raise KitError(f"{path}: holds no fixture; one has a `request`, or `entries` that do")
    return library


def _printable(file_name: str) -> str:
    return file_name.encode(errors="backslashreplace").decode()


def _files(path: Path) -> list[tuple[Path, str]]:
    if not path.is_dir():
        return [(path, path.name)]
    found = ((file, file.relative_to(path).as_posix()) for file in sorted(path.rglob("*")))
    return [(file, label) for file, label in found if "/." not in f"/{label}" and file.is_file()]


def _read(file: Path, label: str, not_run: dict[str, str]) -> Iterator[tuple[bytes, str]]:
    if file.suffix.lower() != ".json":
        not_run[label] = "not a .json file"
        return
    text = read_json_bytes(file)
    try:
        head = msgspec.json.decode(text, type=_File)
    except msgspec.MsgspecError:
        head = _File()
    stem = head.name if isinstance(head.name, str) and head.name else _printable(file.stem)
    for number, raw in enumerate([text] if head.entries is None else head.entries, 1):
        entry = bytes(raw)
        members = _members(entry)
        if _kind(members) is None:
            place = label if head.entries is None else f"{label}, entry {number}"
            not_run[place] = "another kind of file: it has no request with questions"
        elif head.entries is None:
            yield entry, stem
        else:
            own = msgspec.json.decode(members.get("name", b"null"))
            yield entry, f"{stem}/{own if isinstance(own, str) else number}"


def _members(text: bytes | msgspec.Raw) -> dict[str, msgspec.Raw]:
    try:
        return msgspec.json.decode(text, type=dict[str, msgspec.Raw])
    except msgspec.MsgspecError:
        return {}


def _kind(members: dict[str, msgspec.Raw]) -> str | None:
    # A digest marks a fixture even if `request` is misspelt, so that it is refused, not skipped.
    if "canonicalSha256" in members or "questions" in _members(members.get("request", b"{}")):
        return "request"
    if "format" in members:
        return next((kind for kind in _KINDS if kind in members), None)
    return None


def checked_fixture(name: str, text: bytes, label: str, not_run: dict[str, str]) -> Fixture:
    if text.count(b"[") + text.count(b"{") > MAX_DEPTH and _depth(text) > MAX_DEPTH:
        raise KitError(f"it nests deeper than {MAX_DEPTH} levels")
    entry = parse_strictly(text)
    try:
        msgspec.json.decode(text)
    except msgspec.MsgspecError as error:  # A lone surrogate, or a number beyond a double.
        raise KitError(str(error)) from None
    kind = next((kind for kind in _KINDS if kind in entry), "request")
    for key in entry:
        if misspelling := _misspelling(kind, key):
            raise KitError(misspelling)
    if fault := violation(f"fixture#{kind}_fixture", entry):
        raise KitError(fault)
    if kind == "rule":
        _check_values(entry["rule"], list(entry["values"].values()))
    if kind != "request":
        return Fixture(name, kind, text)
    request = entry["request"]
    _check_request(entry, request)
    rejects, response = entry.get("rejects", False), entry.get("response")
    invalid = None if response is None else reply_fault(request["questions"], response)
    if rejects and not invalid:
        raise KitError("it says `rejects`, but its response is valid or missing")
    if invalid and not rejects:
        not_run[f"{label}: the response of {name}"] = f"run for bytes only, since {invalid}"
    own = requirement(entry.get("requirement", "canonical.bytes")).id
    if not own.startswith("canonical."):
        raise KitError(f"a fixture's requirement is one of canonical.*, not {own}")
    return Fixture(
        name,
        kind,
        text,
        own,
        has_response=response is not None and not invalid,
        rejects=rejects,
        structured=_is_structured(request["questions"]),
        oversized=len(text) > _SURELY_FITS and _is_oversized(request),
        since=entry.get("since", 1),
    )


def _is_oversized(request: dict[str, Any]) -> bool:
    return limits.budget_fault(request["state"], request["questions"], _BUDGET_SHARE) is not None


def _is_structured(questions: dict[str, Any]) -> bool:
    """Whether the questions hold more than the plain text that every port can express."""
    for question in questions.values():
        criteria = question.get("criteria") or {}
        texts = criteria if isinstance(criteria, list) else criteria.values()
        plain = (str, type(None)) if question["type"] == "choice" else str
        one_sided = question["type"] == "noul" and "criteria" in question and len(criteria) < 2
        if one_sided or not isinstance(question.get("instructions"), str):
            return True
        if not all(isinstance(text, plain) for text in texts):
            return True
    return False


@cache
def _misspelling(kind: str, key: str) -> str | None:
    # toolnexus's files carry keys of their own, so only a near miss is refused.
    known = schema("fixture")["$defs"][f"{kind}_fixture"]["properties"]
    near = key not in known and get_close_matches(key, known, n=1, cutoff=0.85)
    return unknown("key", key, known) if near else None


def _check_request(entry: dict[str, Any], request: dict[str, Any]) -> None:
    for key, question in request["questions"].items():
        members = {"type", "instructions", "criteria"}
        for extra in question.keys() - members:
            raise KitError(f"question {key!r}: {unknown('key', extra, members)}")
        if "instructions" not in question or question.get("criteria", ()) is None:
            raise KitError(f"question {key!r}: write instructions, and leave null criteria out")
        if question["type"] == "noul" and {*question.get("criteria", ())} - {"true", "false"}:
            raise KitError(f"question {key!r}: a noul's criteria are `true` and `false`")
    if next(_numbers(request["questions"]), None) is not None:
        raise KitError("its questions hold a number, and numbers have no canonical spelling")
    if any(type(n) is int and abs(n) > MAX_INTEGER for n in _numbers(request["state"])):
        raise KitError("its state holds an integer beyond 2^53 - 1, which not every port can hold")
    expected = expected_bytes(request["model"], request["questions"])
    actual = {
        "canonicalSha256": digest(expected),
        "canonical": expected.decode(),
        "canonicalBytes": len(expected),
    }
    for key, value in actual.items():
        recorded = entry.get(key, value)
        if (recorded.lower() if key == "canonicalSha256" else recorded) != value:
            raise KitError(f"its {key} does not match its own request, which gives {value!s:.200}")


def _check_values(rule: dict[str, Any], values: list[float]) -> None:
    if any(round(value, 2) != value for value in values):
        raise KitError("its values have more than the two decimals that the wire carries")
    if rule["kind"] != "bands" and round(sum(values), 2) != 1:
        raise KitError("its values are the probabilities of a choice, and must add up to 1")
    sound = rule.get("k", 1) >= 1 and 0 <= rule.get("threshold", 0) <= 1
    if not sound or not 0 <= rule.get("ask_at", 0) < rule.get("deny_at", 3) <= 3:
        raise KitError("its rule needs k >= 1, 0 <= threshold <= 1, 0 <= ask_at < deny_at <= 3")


def _numbers(value: Any) -> Iterator[int | float]:
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict | list):
            pending += item.values() if isinstance(item, dict) else item
        elif type(item) in (int, float):
            yield item


def _depth(text: bytes) -> int:
    depth = deepest = 0
    for token in TOKEN.findall(text):
        depth += (token in (b"[", b"{")) - (token in (b"]", b"}"))
        deepest = max(deepest, depth)
    return deepest
