"""Any number of questions and options, within the service's limits. The state is never cut.

The tokenizer is not public, so an estimate plans the requests and the service has the last word:
whatever it refuses as too large is split again.

A choice too large for one request is decided in rounds: heats that each fit, then a final
between the leaders of each heat. An option that went out in its heat has probability 0.
"""

import re
from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from jevjudge.canonical import verbatim_json
from jevjudge.decision import ChoiceAnswer, Decision, merged
from jevjudge.errors import ConfigurationError, InvalidRequestError, TooLargeError
from jevjudge.questions import MAX_OPTIONS, Choice, Content, Question, Questions, question_to_wire

HOPELESS_TOKENS = 600_000
"""Over twice the service's longest context. A state that seems so large is not even sent."""

_PLANNED_SHARE = 0.9  # Of a budget. The rest allows for an estimate that is too low.
_CJK = "\u2e80-\ud7ff\uf900-\ufaff\U00020000-\U0003ffff"
# Published counts come to about a token for each word, digit, mark or CJK character. JSON's marks
# go in pairs, such as `":`.
_TOKEN = re.compile(rf'[^\W\d_{_CJK}]{{1,12}}|[][{{}}:,"]{{1,2}}|\S')

Ask: TypeAlias = Callable[[Questions], Awaitable[Decision]]


@dataclass(frozen=True, slots=True)
class Budget:
    """The tokens for the state with all of a request's questions, and with any one of them."""

    request: int = 64_000
    question: int = 32_000


def budget_of(context_tokens: int | None) -> Budget:
    """The budget of a service with one limit for both, or else TypeSafe's."""
    if context_tokens is None:
        return Budget()
    if type(context_tokens) is not int or not 0 < context_tokens < HOPELESS_TOKENS:
        raise ConfigurationError(f"context_tokens must be from 1 to {HOPELESS_TOKENS - 1}")
    return Budget(context_tokens, context_tokens)


def estimate_tokens(value: object) -> int:
    """About how many tokens a JSON value takes, up to HOPELESS_TOKENS."""
    return _TOKEN.subn("", verbatim_json(value).decode(), count=HOPELESS_TOKENS)[1]


class Chunker:
    """Asks about one state, in as few requests as fit."""

    def __init__(self, ask: Ask, state: Content, budget: Budget) -> None:
        self._ask, self._state, self._budget = ask, state, budget

    async def evaluate(self, questions: Questions, body_bytes: int) -> Decision:
        """One Decision, with its answers in the caller's order."""
        # No token is shorter than a byte, so a small body needs no estimate.
        if body_bytes <= self._budget.request and not any(map(_over_the_cap, questions.values())):
            decision = await self._ask_or_split(questions)
        else:
            decision = await self._in_parts(questions)
        return replace(decision, answers={key: decision.answers[key] for key in questions})

    @cached_property
    def _state_tokens(self) -> int:
        tokens = estimate_tokens(self._state)
        if tokens >= HOPELESS_TOKENS:
            raise InvalidRequestError(f"the state does not fit: it has over {tokens:,} tokens")
        return tokens

    def _room(self, budget: int) -> int:
        """The tokens to plan for beside the state."""
        room = int(_PLANNED_SHARE * (budget - self._state_tokens))
        # Where the state alone seems too large, splitting cannot help, and the service decides.
        return room if room > 0 else budget

    async def _in_parts(self, questions: Questions) -> Decision:
        wide = {
            key: q for key, q in questions.items() if isinstance(q, Choice) and _over_the_cap(q)
        }
        sizes = {
            key: estimate_tokens({key: question_to_wire(question)})
            for key, question in questions.items()
            if key not in wide
        }
        # The largest go first, so that one that cannot fit fails before the rest are paid for.
        largest_first = dict(sorted(sizes.items(), key=lambda pair: -pair[1]))
        batches = _packed(largest_first, self._room(self._budget.request), 1, len(sizes))
        parts = [
            await self._ask_or_split({key: questions[key] for key in keys}) for keys in batches
        ]
        parts += [await self._tournament(key, choice) for key, choice in wide.items()]
        return merged(parts)

    async def _ask_or_split(self, questions: Questions) -> Decision:
        try:
            return await self._ask(questions)
        except TooLargeError as error:
            refusal = error
        pairs = list(questions.items())
        if len(pairs) > 1:
            halves = pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]
            return merged([await self._ask_or_split(dict(half)) for half in halves])
        [(key, question)] = pairs
        options_are_the_cause = self._state_tokens < self._budget.question
        if isinstance(question, Choice) and len(question.criteria) > 2 and options_are_the_cause:
            return await self._tournament(key, question)
        refusal.args = (f"question {key!r} and the state do not fit: {refusal.args[0]}",)
        raise refusal

    def _heats(self, choice: Choice) -> list[Choice]:
        options = choice.criteria
        room = self._room(self._budget.question) - estimate_tokens(choice.instructions)
        sizes = {name: estimate_tokens({name: text}) for name, text in options.items()}
        # There are at least two heats, and two options in a heat, or no round would be smaller.
        most = MAX_OPTIONS if _over_the_cap(choice) else (len(options) + 1) // 2
        groups = _packed(sizes, room, 2, most)
        return [replace(choice, criteria={name: options[name] for name in g}) for g in groups]

    async def _tournament(self, key: str, choice: Choice) -> Decision:
        heats = {f"{key}#{number}": heat for number, heat in enumerate(self._heats(choice))}
        first_round = await self._in_parts(heats)
        # The final of a choice that was refused for its size must not be refused in its turn.
        places = MAX_OPTIONS // len(heats) if _over_the_cap(choice) else 1
        finalists = {
            option: choice.criteria[option]
            for name in heats
            for option in _leaders(first_round.choice(name), places)
        }
        final = await self._in_parts({key: replace(choice, criteria=finalists)})
        answers = {key: _with_every_option(final.choice(key), choice)}
        usage = first_round.usage + final.usage
        return replace(final, answers=answers, usage=usage, calibrated=False)


def _over_the_cap(question: Question) -> bool:
    return isinstance(question, Choice) and len(question.criteria) > MAX_OPTIONS


def _leaders(heat: ChoiceAnswer, places: int) -> list[str]:
    """Who goes on to the final: at least the heat's winner, and at most its better half."""
    shares = heat.probabilities
    # Rounding can flatten a heat, so its chosen option leads whatever the numbers say.
    ranked = sorted(shares, key=lambda option: (option != heat.choice, -shares[option]))
    return ranked[: max(1, min(places, len(ranked) // 2))]


def _with_every_option(winner: ChoiceAnswer, choice: Choice) -> ChoiceAnswer:
    shares = {option: winner.probabilities.get(option, 0.0) for option in choice.criteria}
    return replace(winner, probabilities=shares)


def _packed(sizes: Mapping[str, int], room: int, fewest: int, most: int) -> Iterator[list[str]]:
    """The keys in order, in groups that fit the room if `fewest` of them do."""
    group: list[str] = []
    used = 0
    for key, size in sizes.items():
        if len(group) == most or (len(group) >= fewest and used + size > room):
            yield group
            group, used = [], 0
        group.append(key)
        used += size
    if group:
        yield group
