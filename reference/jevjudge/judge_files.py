"""Judges as data, such as a persona's `router.json` and `guard.json`."""

import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jevjudge.documents import read_document
from jevjudge.errors import ClassifierError, ConfigurationError
from jevjudge.items import EachItem, OverItems, questions_for
from jevjudge.judges import Judge, judge, tree
from jevjudge.questions import Question, check_request, question_from_wire
from jevjudge.rules import Bands, Rule, at_least, bands, one, top_k

_RULES: dict[str, Callable[..., Rule]] = {
    "one": one,
    "top_k": top_k,
    "at_least": at_least,
    "bands": bands,
}


def load_judge(path: str | os.PathLike[str]) -> Judge:
    """Read a judge, or a `tree` of them. `schemas/judge.json` describes the file."""
    document = read_document(Path(path), "judge")
    try:
        return tree(*map(_judge, document["tree"])) if "tree" in document else _judge(document)
    except ClassifierError as error:
        raise ConfigurationError(f"{path}: {error}") from None


def _judge(document: dict[str, Any]) -> Judge:
    ask = {key: _question(entry) for key, entry in document["ask"].items()}
    questions = questions_for(ask, {"item": None})
    check_request("", questions)
    rule = _rule(dict(document["rule"]))
    if isinstance(rule, Bands) and not any(isinstance(entry, EachItem) for entry in ask.values()):
        rule.check(questions)
    return judge(
        on=_picking(document["on"]) if "on" in document else None,
        ask=ask,
        rule=rule,
        fail_closed=document.get("fail_closed", True),
    )


def _rule(options: dict[str, Any]) -> Rule:
    if options["kind"] == "bands":
        options["deny_at"] = _boundary(options["deny_at"])
        options["per_question"] = {
            key: (ask_at, _boundary(deny_at))
            for key, (ask_at, deny_at) in options.get("per_question", {}).items()
        }
    return _RULES[options.pop("kind")](**options)


def _boundary(written: float | None) -> float:
    """JSON has no infinity, so null stands for a band that is never reached."""
    return math.inf if written is None else written


def _question(entry: dict[str, Any]) -> Question | OverItems | EachItem:
    if entry["type"] in ("over_items", "each_item") and "criteria" in entry:
        raise ConfigurationError(f"{entry['type']} takes no criteria: the items are its options")
    if entry["type"] == "over_items":
        return OverItems(entry["instructions"])
    if entry["type"] == "each_item":
        return EachItem(entry["instructions"])
    return question_from_wire(entry)


def _picking(keys: list[str]) -> Callable[[Any], Any]:
    def on(state: Any) -> Any:
        # A misspelt key would leave a guard judging nothing, and allowing everything.
        if missing := [key for key in keys if not isinstance(state, dict) or key not in state]:
            raise ConfigurationError(f"`on` names {missing[0]!r}, which the state does not have")
        return {key: state[key] for key in keys}

    return on
