"""The JSON schema that holds a chat model to the declared answers, within OpenAI's limits.

An enum is the surest bound, since llama.cpp's grammars keep `minimum` and `maximum` on integers
only. But a strict schema may have only so many enum values, and none with a quote or a newline.
So options that cannot be listed by name are numbered, and a number that cannot be listed gets
bounds.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from jevjudge.questions import Choice, Noul, Question, Questions, question_to_wire

MAX_ENUM_VALUES = 1000
MAX_QUESTIONS = 1000
"""In one schema. Each takes three of the 5,000 properties that it may have."""

# A schema's names may have 120,000 characters in all, and the properties take some of them.
_MAX_NAME_CHARACTERS = 90_000
_LONG_ENUM_VALUES, _LONG_ENUM_CHARACTERS = 250, 15_000
_CONFIDENCES = [step / 20 for step in range(21)]


@dataclass(frozen=True, slots=True)
class Posed:
    """A question as the model sees it, and what it may answer, in the order of the criteria."""

    shown: dict[str, Any]
    outcomes: list[Any]


def pose(questions: Questions) -> dict[str, Posed]:
    """Each question, with its options by name for as long as the schema can list them."""
    posed = {}
    values, characters = MAX_ENUM_VALUES, _MAX_NAME_CHARACTERS
    for key, question in questions.items():
        if not isinstance(question, Choice):
            posed[key] = _as_written(question)
        elif _can_be_listed(list(question.criteria), values, characters):
            posed[key] = _as_written(question)
            values -= len(question.criteria)
            characters -= sum(map(len, question.criteria))
        else:
            posed[key] = _numbered(question)
    return posed


def schema_of(posed: Mapping[str, Posed]) -> dict[str, Any]:
    """An object with an answer and a confidence for each question."""
    names = sum(len(each.outcomes) for each in posed.values() if isinstance(each.outcomes[0], str))
    numbers = sum(len(each.outcomes) for each in posed.values() if type(each.outcomes[0]) is int)
    list_numbers = names + numbers <= MAX_ENUM_VALUES
    list_confidences = names + numbers + len(posed) * len(_CONFIDENCES) <= MAX_ENUM_VALUES
    confidence = _number("number", _CONFIDENCES, list_confidences)
    entries = {
        key: _closed({"answer": _answer(each.outcomes, list_numbers), "confidence": confidence})
        for key, each in posed.items()
    }
    return _closed(entries)


def _can_be_listed(names: list[str], values: int, characters: int) -> bool:
    if len(names) > _LONG_ENUM_VALUES:
        characters = min(characters, _LONG_ENUM_CHARACTERS)
    text = "".join(names)
    needs_no_escape = json.dumps(text, ensure_ascii=False)[1:-1] == text
    return needs_no_escape and len(names) <= values and len(text) <= characters


def _as_written(question: Question) -> Posed:
    shown = question_to_wire(question)
    if isinstance(question, Noul):
        return Posed(shown, [False, True])
    if isinstance(question, Choice):
        return Posed(shown, list(question.criteria))
    return Posed(shown, list(range(len(question.criteria))))


def _numbered(choice: Choice) -> Posed:
    # All of one length, so that no number is the start of another when logprobs are read.
    first = 10 ** len(str(len(choice.criteria)))
    options = {
        number: {"name": name, "description": text}
        for number, (name, text) in enumerate(choice.criteria.items(), first)
    }
    shown = question_to_wire(choice) | {"criteria": options, "answer_with": "the option's number"}
    return Posed(shown, list(options))


def _answer(outcomes: list[Any], list_numbers: bool) -> dict[str, Any]:
    if isinstance(outcomes[0], bool):
        return {"type": "boolean"}
    if isinstance(outcomes[0], str):
        return {"type": "string", "enum": outcomes}
    return _number("integer", outcomes, list_numbers)


def _number(kind: str, ascending: list[Any], listed: bool) -> dict[str, Any]:
    if listed:
        return {"type": kind, "enum": ascending}
    return {"type": kind, "minimum": ascending[0], "maximum": ascending[-1]}


def _closed(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
