"""The service's limits. Its tokenizer is not public, so tokens are counted near enough."""

import math
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

import msgspec

from jevparity.wire.json_data import Json, JsonObject, items, member, members

MAX_OPTIONS = 255
MIN_LEVELS, MAX_LEVELS = 2, 10
"""As documented. The service itself also answers a score of one level."""
MAX_BODY_BYTES = 32 * 1024 * 1024
MAX_DEPTH = 64
REQUEST_TOKENS, QUESTION_TOKENS = 64_000, 32_000

# The contract lets a port estimate a token at anything between these.
_FEWEST_BYTES_PER_TOKEN, _MOST_BYTES_PER_TOKEN = 2.5, 7
# Chinese, Japanese and Korean, where each character is a token.
_CJK = "\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
# A word; or ASCII marks, which a tokenizer joins as in `":`; or any other one character.
_TOKEN = re.compile(rf"[^\W\d_{_CJK}]{{1,16}}|[!-/:-@\[-`{{-~]{{1,2}}|\S")


class Budget(NamedTuple):
    """The tokens allowed for the state with its longest question, and with all of them."""

    question: int
    request: int


USUAL_BUDGET = Budget(QUESTION_TOKENS, REQUEST_TOKENS)
LONG_BUDGET = Budget(262_000, 262_000)
# What is left when a cautious port keeps a margin of a third.
_CAUTIOUS_BUDGET = Budget(QUESTION_TOKENS * 2 // 3, REQUEST_TOKENS * 2 // 3)


def tokens(value: Json) -> int:
    """About one for each word, digit, pair of marks or CJK character."""
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    # The floor is for text that is mostly white space, or one endless word.
    return max(_TOKEN.subn("", text)[1], _fewest_tokens(value))


def cap_fault(questions: JsonObject, fewest_levels: int = MIN_LEVELS) -> str | None:
    """Which question has too many options, or too few or too many levels."""
    for key, question in questions.items():
        kind, criteria = member(question, "type"), member(question, "criteria")
        if kind == "choice" and (count := len(members(criteria))) > MAX_OPTIONS:
            return f"question {key!r} has {count} options, and {MAX_OPTIONS} is the most"
        if kind == "score" and not fewest_levels <= (count := len(items(criteria))) <= MAX_LEVELS:
            return f"question {key!r} has {count} levels, outside {fewest_levels} to {MAX_LEVELS}"
    return None


def budget_fault(state: Json, questions: JsonObject, budget: Budget = USUAL_BUDGET) -> str | None:
    """Which token budget a request passes, as the service counts."""
    # Size alone settles a huge request, and is far quicker than counting.
    by_size = _passed(budget, _fewest_tokens, state, questions.values())
    return by_size or _passed(budget, tokens, state, questions.values())


def surely_too_large(state: Json, questions: JsonObject) -> str | None:
    """Which token budget a request passes, even by the most hopeful estimate a port may make."""
    return _passed(USUAL_BUDGET, _fewest_tokens, state, questions.values())


def maybe_too_large(state: Json, questions: JsonObject) -> bool:
    """Whether a port might split or refuse a request, by a cautious estimate and with a margin."""
    if len(msgspec.json.encode([state, questions])) <= _CAUTIOUS_BUDGET.question:
        return False  # No token is less than a byte.
    keyed = [{key: question} for key, question in questions.items()]
    return any(_passed(_CAUTIOUS_BUDGET, count, state, keyed) for count in (_most_tokens, tokens))


def nests_too_deeply(value: object) -> bool:
    """Whether objects and arrays lie more than `MAX_DEPTH` deep."""
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = [item for item in level if isinstance(item, (dict, list))]
        if not containers:
            return False
        level = []
        for container in containers:
            level += container.values() if isinstance(container, dict) else container
    return True


def _passed(
    budget: Budget, count: Callable[[Json], int], state: Json, questions: Iterable[Json]
) -> str | None:
    fixed, sizes = count(state), [count(question) for question in questions]
    if fixed + max(sizes, default=0) > budget.question:
        return f"the state and one question pass {budget.question} tokens"
    if fixed + sum(sizes) > budget.request:
        return f"the state and the questions pass {budget.request} tokens"
    return None


def _fewest_tokens(value: Json) -> int:
    return math.ceil(len(msgspec.json.encode(value)) / _MOST_BYTES_PER_TOKEN)


def _most_tokens(value: Json) -> int:
    return math.ceil(len(msgspec.json.encode(value)) / _FEWEST_BYTES_PER_TOKEN)
