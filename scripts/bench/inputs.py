"""Inputs for the benchmark, drawn afresh from a seed."""

import json
import random
import string
from pathlib import Path
from typing import Any

from jevparity.mock import answers


def _words(rng: random.Random, most: int) -> str:
    letters = string.ascii_lowercase + "é<&"
    return " ".join(
        "".join(rng.choices(letters, k=rng.randint(2, 9))) for _ in range(rng.randint(1, most))
    )


def _question(rng: random.Random, options: int | None) -> dict[str, Any]:
    kind = "choice" if options else rng.choice(["noul", "choice", "score"])
    question: dict[str, Any] = {"type": kind, "instructions": _words(rng, 8)}
    if kind == "choice":
        count = options or rng.randint(2, 5)
        question["criteria"] = {f"{_words(rng, 1)}{at}": _words(rng, 4) for at in range(count)}
    if kind == "score":
        question["criteria"] = [_words(rng, 2) for _ in range(rng.randint(2, 5))]
    return question


def entry(rng: random.Random, options: int | None = None, state_bytes: int = 0) -> dict[str, Any]:
    """One to three questions on a small state; or one choice of so many options."""
    count = 1 if options else rng.randint(1, 3)
    questions = {f"{_words(rng, 1)}{at}": _question(rng, options) for at in range(count)}
    state = {"text": _words(rng, 12) + "log " * (state_bytes // 4), "count": rng.randint(0, 999)}
    request = {"model": "jev-latest", "state": state, "questions": questions}
    return {"request": request, "response": answers.decision(answers.arbitrary("", questions))}


def fixtures(path: Path, seed: int, count: int, **shape: Any) -> Path:
    rng = random.Random(seed)
    with path.open("w") as file:
        file.write('{"name": "bench", "entries": [')
        file.writelines("," * bool(at) + json.dumps(entry(rng, **shape)) for at in range(count))
        file.write("]}")
    return path


def bowtie_cases(path: Path, seed: int, count: int) -> Path:
    """Bowtie's lightest kind of case: a small schema, with one test."""
    rng = random.Random(seed)
    with path.open("w") as file:
        for at in range(count):
            schema = {"type": "object", "properties": {"n": {"minimum": rng.randint(0, 99)}}}
            test = {"description": "t", "instance": {"n": 100 + at}, "valid": True}
            print(
                json.dumps({"description": f"c{at}", "schema": schema, "tests": [test]}), file=file
            )
    return path
