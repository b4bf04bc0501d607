"""Loads fixtures and recordings, to run or to replay.

A faulty fixture stops the run. A recorded call that cannot be used is skipped and counted, since
nobody chose it.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeAlias, TypeVar

import msgspec

from jevparity.cases.data.checking import MAX_INTEGER, Fixture, checked_fixture
from jevparity.cases.data.finding import Recorded, Search, Written
from jevparity.errors import KitError
from jevparity.mock.service import question_refusal
from jevparity.wire.canonical import NotJson
from jevparity.wire.json_data import JsonObject, member, members

__all__ = ["MAX_INTEGER", "Fixture", "Library", "checked_fixture", "load_fixtures", "load_replies"]

_Item = TypeVar("_Item")
_Pair: TypeAlias = tuple[JsonObject, JsonObject]
_SHOWN_REASONS = 5


class _Unusable(Exception):
    """Why a recorded call is of no use."""


@dataclass
class Library:
    """The fixtures under some paths, and the files there that were not run."""

    fixtures: list[Fixture] = field(default_factory=list)
    not_run: dict[str, str] = field(default_factory=dict)

    @cached_property
    def digest(self) -> str | None:
        """Equal for the same fixtures, wherever they are kept and however they were saved."""
        total = hashlib.sha256()
        for fixture in self.fixtures:
            total.update(msgspec.json.format(fixture.text, indent=-1))
        return total.hexdigest() if self.fixtures else None


def load_fixtures(paths: Iterable[Path]) -> Library:
    """Read files, and folders at any depth."""
    library = Library()
    names: Counter[str] = Counter()

    def as_fixture(found: Written | Recorded) -> Fixture:
        names[found.name] += 1
        name = found.name if names[found.name] == 1 else f"{found.name}~{names[found.name]}"
        if isinstance(found, Written):
            return _written_fixture(name, found, library.not_run)
        return _recorded_fixture(name, found, library.not_run)

    library.fixtures += _gathered(paths, as_fixture, library.not_run)
    return library


def load_replies(
    paths: Iterable[Path | str], skipped: dict[str, str] | None = None
) -> Iterator[_Pair]:
    """Each request that has a response, with it. What is passed over is noted in `skipped`."""
    notes = {} if skipped is None else skipped
    return filter(None, _gathered(map(Path, paths), _as_pair, notes))


def _gathered(
    paths: Iterable[Path], use: Callable[[Written | Recorded], _Item], notes: dict[str, str]
) -> Iterator[_Item]:
    """All that is of use under the paths, each of which must hold something."""
    search = Search()
    barren = []
    for path in paths:
        count = 0
        for found in search.under(path):
            try:
                yield use(found)
                count += 1
            except _Unusable as reason:
                assert isinstance(found, Recorded)
                search.skip(found.source, found.number, str(reason))
        if not count:
            barren.append(path)
    notes |= {note.what: note.why for note in search.passed_over()}
    for path in (path for path in barren if not search.is_response(path)):
        own = [note for note in search.passed_over() if note.path.is_relative_to(path)]
        lines = [f"{path}: holds no fixture or recorded call that can be used"]
        lines += [f"  {note.what}: {note.why}" for note in own[:_SHOWN_REASONS]]
        raise KitError("\n".join(lines))


def _written_fixture(name: str, found: Written, not_run: dict[str, str]) -> Fixture:
    try:
        fixture = checked_fixture(name, found.text, found.source.label, not_run)
    except (KitError, NotJson) as fault:
        raise _faulty(found, fault) from None
    return replace(fixture, since=found.since) if found.since > fixture.since else fixture


def _recorded_fixture(name: str, found: Recorded, not_run: dict[str, str]) -> Fixture:
    request, response = found.call.request, found.call.response
    asked = members(request["questions"])
    if request.get("assets") or any(member(asked, key, "type") == "box" for key in asked):
        raise _Unusable("it has an image or a box question, which ADR 0020 does not; it can replay")
    questions = {key: _as_in_a_fixture(members(question)) for key, question in asked.items()}
    entry = {
        "request": {"model": request["model"], "state": request["state"], "questions": questions},
        "response": None if response is None else msgspec.Raw(response),
    }
    text = found.credentials.removed_from(msgspec.json.encode(entry))
    try:
        fixture = checked_fixture(name, text, found.source.label, not_run)
        if question_refusal(asked):
            raise KitError("the service refuses a bare noul, and an empty question key")
        return fixture
    except (KitError, NotJson) as fault:
        if found.is_own_file:
            raise _faulty(found, fault) from None
        raise _Unusable(f"it cannot be a fixture: {fault}") from None


def _faulty(found: Written | Recorded, fault: Exception) -> KitError:
    return KitError(f"{found.source.path}: faulty fixture {found.name!r}: {fault}")


def _as_in_a_fixture(question: JsonObject) -> JsonObject:
    """To the service null is absent. A fixture has one spelling, since it fixes the bytes."""
    written = {key: value for key, value in question.items() if value is not None}
    return written if "instructions" in written else {**written, "instructions": None}


def _as_pair(found: Written | Recorded) -> _Pair | None:
    if isinstance(found, Written):
        entry = _written_fixture(found.name, found, {}).parsed()
        return (entry["request"], entry["response"]) if entry.get("response") else None
    try:
        response = members(msgspec.json.decode(found.call.response or b"null"))
    except (UnicodeDecodeError, msgspec.MsgspecError):
        raise _Unusable("its response cannot be read") from None
    if "answers" not in response:
        raise _Unusable("it has no response with answers")
    return found.call.request, response
