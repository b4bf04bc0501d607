"""Any number of questions and options, within the service's limits. The state is never cut.

A choice too large for one request is decided in rounds: heats that each fit, then a final
between the leaders of each heat. An option that went out in its heat has probability 0.
"""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import replace
from typing import TypeAlias, TypeVar

from jevjudge.canonical import verbatim_json
from jevjudge.decision import Decision, merged
from jevjudge.errors import InvalidRequestError
from jevjudge.questions import MAX_OPTIONS, Choice, Content, Question, Questions, question_to_wire

BYTES_PER_TOKEN = 2.9
# Tokens are estimated from bytes, so the state and all questions get 90% of the 64,000 allowed.
REQUEST_BYTES = int(0.9 * 64_000 * BYTES_PER_TOKEN)
# The state and any one question get 32,000.
QUESTION_BYTES = int(32_000 * BYTES_PER_TOKEN)

Ask: TypeAlias = Callable[[Questions], Awaitable[Decision]]
_V = TypeVar("_V")


def surely_fits(body_bytes: int, questions: Questions) -> bool:
    """Whether a request of this size can go whole, without a closer look."""
    return body_bytes <= QUESTION_BYTES and not any(map(_over_the_cap, questions.values()))


async def evaluate_in_parts(ask: Ask, state: Content, questions: Questions) -> Decision:
    """Ask in as few requests as fit, and join the answers in the caller's order."""
    state_bytes = len(verbatim_json(state))
    room = QUESTION_BYTES - state_bytes
    sizes = {key: _size(key, question_to_wire(question)) for key, question in questions.items()}
    whole = {
        key: question
        for key, question in questions.items()
        if sizes[key] <= room and not _over_the_cap(question)
    }
    # Planned before the first request, so that a refusal costs nothing.
    heats = {key: _heats(key, questions[key], room) for key in questions if key not in whole}
    batches = _packed(whole, sizes, REQUEST_BYTES - state_bytes, len(whole))
    parts = [await ask(batch) for batch in batches]
    parts += [await _tournament(ask, state, key, groups) for key, groups in heats.items()]
    decision = merged(parts)
    return replace(decision, answers={key: decision.answers[key] for key in questions})


def _over_the_cap(question: Question) -> bool:
    return isinstance(question, Choice) and len(question.criteria) > MAX_OPTIONS


def _size(key: str, value: object) -> int:
    return len(verbatim_json({key: value}))


def _packed(
    members: Mapping[str, _V], sizes: Mapping[str, int], room: int, most: int
) -> Iterator[dict[str, _V]]:
    batch: dict[str, _V] = {}
    used = 0
    for key, member in members.items():
        if batch and (used + sizes[key] > room or len(batch) == most):
            yield batch
            batch, used = {}, 0
        batch[key] = member
        used += sizes[key]
    if batch:
        yield batch


def _heats(key: str, question: Question, room: int) -> list[Choice]:
    if isinstance(question, Choice):
        options = question.criteria
        room -= _size(f"{key}#{len(options)}", question_to_wire(replace(question, criteria={})))
        sizes = {name: _size(name, text) for name, text in options.items()}
        # A heat must hold two options, or no round would knock any out.
        if 2 * max(sizes.values()) <= room:
            groups = _packed(options, sizes, room, MAX_OPTIONS)
            return [replace(question, criteria=group) for group in groups]
    raise InvalidRequestError(
        f"question {key!r} and the state do not fit in 32,000 tokens (about {QUESTION_BYTES} bytes)"
    )


async def _tournament(ask: Ask, state: Content, key: str, groups: list[Choice]) -> Decision:
    heats = {f"{key}#{number}": group for number, group in enumerate(groups)}
    first_round = await evaluate_in_parts(ask, state, heats)
    finalists = {}
    for name, heat in heats.items():
        answer = first_round.choice(name)
        # Rounding can flatten a heat, so its chosen option leads whatever the numbers say.
        ranked = sorted(heat.criteria, key=lambda o: (o != answer.choice, -answer.probabilities[o]))
        places = max(1, min(MAX_OPTIONS // len(heats), len(ranked) // 2))
        finalists.update({option: heat.criteria[option] for option in ranked[:places]})
    final = await evaluate_in_parts(ask, state, {key: replace(groups[0], criteria=finalists)})
    winner = final.choice(key)
    shares = {
        option: winner.probabilities.get(option, 0.0)
        for group in groups
        for option in group.criteria
    }
    answers = {key: replace(winner, probabilities=shares)}
    return Decision(final.model, answers, first_round.usage + final.usage, calibrated=False)
