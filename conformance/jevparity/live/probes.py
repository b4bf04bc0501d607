"""The calls to repeat, from a TOML file."""

import math
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import cast

import msgspec

from jevjudge import InvalidRequestError, Question, canonical_json, question_from_wire
from jevjudge.questions import Content, check_request
from jevjudge.rules import BANDS
from jevparity.errors import KitError, unknown
from jevparity.files import read_toml
from jevparity.mock.service import shape_fault
from jevparity.wire import limits
from jevparity.wire.json_data import Json
from jevparity.wire.replies import outcomes

BUNDLED = Path(str(files("jevparity.live") / "probes.toml"))
_TYPES = ("noul", "choice", "score")


@dataclass(frozen=True, slots=True)
class Probe:
    """One request. `boundaries` and `intended` are keyed by question."""

    name: str
    state: Content
    questions: dict[str, dict[str, Json]]
    boundaries: dict[str, list[float]]
    intended: dict[str, str]

    def typed_questions(self) -> dict[str, Question]:
        return {key: question_from_wire(wire) for key, wire in self.questions.items()}

    def verdicts(self, key: str) -> list[str]:
        """What an answer can come to: an option, or a band, lowest first."""
        if self.questions[key]["type"] == "choice":
            return outcomes(self.questions[key])
        return [[], ["no", "yes"], list(BANDS)][len(self.boundaries.get(key, []))]


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    """A probe as it is written. TOML can hold what JSON cannot, such as a date."""

    name: str
    state: object
    questions: dict[str, dict[str, object]]
    boundaries: dict[str, list[float]] = {}
    intended: dict[str, str] = {}

    def unchecked(self) -> Probe:
        questions = cast("dict[str, dict[str, Json]]", self.questions)
        return Probe(
            self.name, cast(Content, self.state), questions, self.boundaries, self.intended
        )


class _File(msgspec.Struct, forbid_unknown_fields=True):
    probe: list[_Entry]


def load_probes(path: Path) -> list[Probe]:
    try:
        probes = [entry.unchecked() for entry in msgspec.convert(read_toml(path), _File).probe]
    except msgspec.ValidationError as error:
        raise KitError(f"{path}: {error}") from None
    if not probes:
        raise KitError(f"{path}: it has no [[probe]]")
    names: set[str] = set()
    for probe in probes:
        fault = "the name is used twice" if probe.name in names else _request_fault(probe)
        if fault := fault or _rule_fault(probe):
            raise KitError(f"{path}: probe {probe.name!r}: {fault}")
        names.add(probe.name)
    return probes


def _request_fault(probe: Probe) -> str | None:
    # The service knows more types than `live` can measure.
    for question in probe.questions.values():
        if "type" in question and question["type"] not in _TYPES:
            return unknown("type", str(question["type"]), _TYPES)
    if fault := shape_fault({"model": "", "state": probe.state, "questions": probe.questions}):
        return f"{'.'.join(fault[0])} {fault[1]}"
    members = ("type", "instructions", "criteria")
    for name in (name for wire in probe.questions.values() for name in wire if name not in members):
        return unknown("key", name, members)
    try:
        check_request(probe.state, probe.typed_questions())
        canonical_json([probe.state, probe.questions])
    except InvalidRequestError as error:
        return str(error)
    # One probe is one request, so that the count of calls is known beforehand.
    return limits.cap_fault(probe.questions) or limits.budget_fault(probe.state, probe.questions)


def _rule_fault(probe: Probe) -> str | None:
    for key in [*probe.boundaries, *probe.intended]:
        if key not in probe.questions:
            return unknown("question", key, probe.questions)
    for key, edges in probe.boundaries.items():
        if len(edges) > 2 or edges != sorted(edges) or not all(map(math.isfinite, edges)):
            return f"the boundaries of {key!r} are one threshold, or ask_at and then deny_at"
    for key, verdict in probe.intended.items():
        if not probe.verdicts(key):
            return f"{key!r} has an intended verdict, so it needs boundaries"
        if verdict not in probe.verdicts(key):
            return unknown("verdict", verdict, probe.verdicts(key))
    return None
