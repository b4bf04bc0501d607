"""The service's limits. Tokens are estimated from bytes, since its tokenizer is not public."""

import math
from typing import Any

import msgspec

MAX_OPTIONS = 255
MIN_LEVELS, MAX_LEVELS = 2, 10
REQUEST_TOKENS, QUESTION_TOKENS = 64_000, 32_000
BYTES_PER_TOKEN = 2.9


def tokens(value: Any) -> int:
    return math.ceil(len(msgspec.json.encode(value)) / BYTES_PER_TOKEN)


def cap_fault(questions: dict[str, Any]) -> str | None:
    """Which question has too many options, or too few or too many levels."""
    for key, question in questions.items():
        count = len(question.get("criteria") or ())
        if question["type"] == "choice" and count > MAX_OPTIONS:
            return f"question {key!r} has {count} options, and {MAX_OPTIONS} is the most"
        if question["type"] == "score" and not MIN_LEVELS <= count <= MAX_LEVELS:
            return f"question {key!r} has {count} levels, outside {MIN_LEVELS} to {MAX_LEVELS}"
    return None


def budget_fault(state: Any, questions: dict[str, Any], share: float = 1) -> str | None:
    """Which token budget, or which `share` of one, a request passes."""
    fixed, sizes = tokens(state), [tokens(question) for question in questions.values()]
    if fixed + max(sizes, default=0) > share * QUESTION_TOKENS:
        return f"the state and one question pass {QUESTION_TOKENS} tokens"
    if fixed + sum(sizes) > share * REQUEST_TOKENS:
        return f"the state and the questions pass {REQUEST_TOKENS} tokens"
    return None
