"""More questions, options or state than one request can hold."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from jevparity.cases.framework.case import AnyCase, Breach, Case, Findings
from jevparity.cases.framework.checks import (
    answering,
    choice,
    failure,
    noul,
    own_error,
    questions_of,
    within_limits,
)
from jevparity.cases.framework.lab import Lab
from jevparity.cases.framework.step import Step
from jevparity.mock.answers import valued, weighted
from jevparity.wire.values import difference, is_number

_WEIGHTS = {"winner": 50_000, "second": 5_000}
_OUTPUT_TOKENS = 3


def cases() -> Iterator[AnyCase]:
    budget = ("chunk.budget",)
    for name, count, text, state_bytes in [
        ("500-questions", 500, "word " * 100, 0),
        ("large-state", 60, "word " * 400, 80_000),
        ("long-questions", 5, "word " * 13_000, 0),
        ("multi-byte-text", 150, "語" * 500, 0),
    ]:
        perform = partial(_many_questions, count, text, state_bytes)
        yield Case(f"chunk/budget/{name}", budget, perform, _joined)
    for name, question_words, state_words in [
        ("state-too-large", 0, 28_000),
        ("too-large-together", 14_000, 14_000),
    ]:
        perform = partial(_too_large, question_words, state_words)
        yield Case(f"chunk/budget/{name}", budget, perform, _never_cut)
    for kilobytes in (40, 60):
        perform = partial(_many_options, 3, 2, 200 * kilobytes)
        both = (*budget, "chunk.options")
        yield Case(f"chunk/budget/options-of-{kilobytes}-kB", both, perform, _won_or_refused)
    yield Case("chunk/budget/one-part-fails", budget, _one_part_fails, _no_part_decision)
    measured = partial(_many_questions, 4, "word " * 13_000, 0, on_metric=True)
    name, needs = "options/metrics/chunked", ("chunking",)
    yield Case(name, ("options.metrics",), measured, _one_event_in_all, needs)
    for name, count, place, words in [
        ("256-winner-last", 256, 255, 1),
        ("256-winner-first", 256, 0, 1),
        ("511", 511, 300, 1),
        ("2000", 2000, 1777, 1),
        ("long-descriptions", 300, 150, 90),
    ]:
        perform = partial(_many_options, count, place, words)
        yield Case(f"chunk/options/{name}", ("chunk.options",), perform, _winner_wins)


def _oracle(_key: str, question: dict[str, Any], _state: Any) -> dict[str, Any]:
    if question["type"] != "choice":
        number = str(question["instructions"]).partition(" ")[0]
        return valued(question, int(number) % 100 / 100 if number.isdigit() else 0)
    return weighted(question, [_WEIGHTS.get(name[-6:], 1) for name in question["criteria"]])


async def _evaluate(lab: Lab, questions: dict[str, Any], state: str, **options: Any) -> Step:
    def whole(said: dict[str, Any]) -> dict[str, Any]:
        usage = {"input_tokens": lab.tokens, "output_tokens": _OUTPUT_TOKENS}
        return lab.decision(said) | {"usage": usage}

    await lab.control()
    reply = answering(whole, _oracle)
    return await lab.evaluate(questions, f"{lab.fresh} {state}", reply=reply, **options)


async def _many_questions(
    count: int, text: str, state_bytes: int, lab: Lab, **options: Any
) -> Step:
    questions = {f"q{at:03}": noul(f"{at} {text}") for at in range(count)}
    return await _evaluate(lab, questions, "log " * (state_bytes // 4), **options)


async def _too_large(question_words: int, state_words: int, lab: Lab) -> Step:
    questions = {"q": noul("1 Is it so?" + " why" * question_words)}
    return await _evaluate(lab, questions, "log " * state_words)


async def _one_part_fails(lab: Lab) -> Step:
    return await _many_questions(4, "word " * 13_000, 0, lab, script=[None, failure(400)])


async def _many_options(count: int, place: int, words: int, lab: Lab) -> Step:
    names = [f"item-{at:04}" for at in range(count)]
    # Each keeps its place in sorted order too.
    names[place] += "-winner"
    names[place - count // 2] += "-second"
    options = {name: f"{name} " + "word " * words for name in names}
    return await _evaluate(lab, {"pick": choice(options), "beside": noul("42 Is it so?")}, "")


def _joined(step: Step) -> Findings:
    yield from within_limits(step)
    if step.value is None:
        yield Breach("the caller got no Decision")
        return
    said = step.got("answers") if isinstance(step.got("answers"), dict) else {}
    nouls = {k: q for k, q in step.given["questions"].items() if q["type"] == "noul"}
    expected = {key: _oracle(key, question, None)["noul"] for key, question in nouls.items()}
    seen = {k: a.get("noul") for k, a in said.items() if isinstance(a, dict) and k != "pick"}
    if place := difference(expected, seen):
        yield Breach("the Decision does not hold each question's answer", place)
    usage, count = step.got("usage"), len(step.requests)
    summed = {"input_tokens": step.tokens * count, "output_tokens": _OUTPUT_TOKENS * count}
    if not isinstance(usage, dict) or any(usage.get(key) != summed[key] for key in summed):
        yield Breach("the usage is not the sum over the requests")
    elif usage.get("cost") is not None:
        yield Breach("the usage has a cost, and no reply gave one")


def _never_cut(step: Step) -> Findings:
    yield from within_limits(step)
    yield from own_error(step, "a state that cannot fit gave a Decision")


def _no_part_decision(step: Step) -> Findings:
    asked = [r for r in step.requests if r.reply is not None and r.reply.status == 200]
    answered = {key for request in asked for key in questions_of(request)}
    if len(answered) < len(step.given["questions"]):
        yield from own_error(step, "a request failed, and the rest made a Decision")


def _one_event_in_all(step: Step) -> Findings:
    events = [e for e in step.events_of("metric") if e.get("name") == "classifier.evaluate"]
    if len(events) != 1:
        yield Breach("not one event for one evaluate", f"{len(events)} events")


def _won_or_refused(step: Step) -> Findings:
    """Few options need not be split, however long they are."""
    yield from within_limits(step) if step.refused else _winner_wins(step)


def _winner_wins(step: Step) -> Findings:
    breach = partial(Breach, requirement="chunk.options")
    yield from _joined(step)
    options = step.given["questions"]["pick"]["criteria"]
    winner = {name for name in options if name.endswith("winner")}
    asked = [q for request in step.requests for q in questions_of(request).values()]
    offered = [pair for q in asked if q["type"] == "choice" for pair in q["criteria"].items()]
    if dict(offered) != options or any(options[name] != text for name, text in offered):
        yield breach("an option was never offered, or not with its description")
    answer = step.got("answers").get("pick") if isinstance(step.got("answers"), dict) else None
    shares = answer.get("probabilities") if isinstance(answer, dict) else None
    if not isinstance(shares, dict) or shares.keys() != options.keys():
        yield breach("the answer does not cover every option")
    elif not all(map(is_number, shares.values())) or abs(sum(shares.values()) - 1) > 0.1:
        yield breach("the merged probabilities do not add up to 1")
    elif answer is None or {answer.get("choice"), max(shares, key=shares.__getitem__)} != winner:
        yield breach("the clear winner did not win")
