"""The three question types, and their form on the wire."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from jevjudge.errors import InvalidRequestError

MAX_OPTIONS = 255
MIN_LEVELS = 2
MAX_LEVELS = 10

Content: TypeAlias = str | dict[str, Any] | list[Any]
"""Text, or JSON data that the model reads as text. A state has this type too."""


@dataclass(frozen=True, slots=True)
class Noul:
    """How true is a statement, from 0 to 1? `criteria` may describe "true" and "false"."""

    instructions: Content | None
    criteria: Mapping[str, Content | None] | None = None


@dataclass(frozen=True, slots=True)
class Choice:
    """Which option fits? `criteria` maps each option's name to its description, or to None."""

    instructions: Content | None
    criteria: Mapping[str, Content | None]


@dataclass(frozen=True, slots=True)
class Score:
    """Where on a rubric? `criteria` describes 2 to 10 levels, numbered from 0."""

    instructions: Content | None
    criteria: Sequence[Content]


Question: TypeAlias = Noul | Choice | Score
Questions: TypeAlias = Mapping[str, Question]


def check_request(state: object, questions: Questions) -> None:
    """Refuse what no backend can answer, naming the question at fault."""
    if not isinstance(state, str | dict | list):
        raise InvalidRequestError(f"state is a str, dict or list, not {type(state).__name__}")
    if not isinstance(questions, Mapping) or not questions:
        raise InvalidRequestError("questions must map at least one key to a question")
    for key, question in questions.items():
        if fault := _fault(question) if isinstance(key, str) else "its key is not a string":
            raise InvalidRequestError(f"question {key!r}: {fault}")


def _fault(question: object) -> str | None:
    if isinstance(question, Noul):
        sides = question.criteria
        if sides is not None and not (isinstance(sides, Mapping) and {*sides} <= {"true", "false"}):
            return 'the criteria of a noul have only the keys "true" and "false"'
    elif isinstance(question, Choice):
        if not isinstance(question.criteria, Mapping) or not question.criteria:
            return "a choice needs a mapping with at least one option"
        if not all(issubclass(kind, str) for kind in set(map(type, question.criteria))):
            return "the name of an option must be a string"
    elif isinstance(question, Score):
        levels = question.criteria
        if not isinstance(levels, list | tuple) or not MIN_LEVELS <= len(levels) <= MAX_LEVELS:
            return f"a score needs a list of {MIN_LEVELS} to {MAX_LEVELS} levels"
    else:
        return f"{type(question).__name__} is not a Noul, Choice or Score"
    return None


def question_to_wire(question: Question) -> dict[str, Any]:
    """The JSON object that stands for a question."""
    if isinstance(question, Score):
        levels = list(question.criteria)
        return {"type": "score", "instructions": question.instructions, "criteria": levels}
    kind = "choice" if isinstance(question, Choice) else "noul"
    wire: dict[str, Any] = {"type": kind, "instructions": question.instructions}
    if question.criteria is not None:
        wire["criteria"] = dict(question.criteria)
    return wire


def questions_to_wire(questions: Questions) -> dict[str, Any]:
    """The `questions` member of a request."""
    return {key: question_to_wire(question) for key, question in questions.items()}


def question_from_wire(wire: Mapping[str, Any]) -> Question:
    """The inverse of `question_to_wire`."""
    kind = {"noul": Noul, "choice": Choice, "score": Score}[wire["type"]]
    question: Question = kind(wire.get("instructions"), wire.get("criteria"))
    return question
