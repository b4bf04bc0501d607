"""More questions, or more options, than one request can hold.

Ports estimate tokens in their own ways, at anything from 2.5 to 7 bytes each, or let the service
tell them. So each input that must be split is too large even at 7, and each part that must be sent
fits even at 2.5 with a margin. The mock refuses only what is too large at 7.
"""

from collections.abc import Callable
from dataclasses import dataclass

import msgspec

from jevparity.cases.client.options import only_metric
from jevparity.cases.framework.case import CaseList
from jevparity.cases.framework.checks import (
    check_decision,
    check_refused,
    evaluate_works,
    sent_requests,
)
from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.questions import (
    Questions,
    choice,
    failure,
    noul,
    over_the_budget,
    score,
)
from jevparity.cases.framework.scenario import DEFAULT_OPTIONS, Scenario
from jevparity.cases.framework.trace import ClassifierCall, Evaluating, SdkResult
from jevparity.mock.answers import valued, weighted
from jevparity.mock.messages import Handler, Reply, Request
from jevparity.protocol import encode
from jevparity.protocol.messages import Options
from jevparity.protocol.replies import Decision
from jevparity.wire.json_data import Json, JsonObject, member, members, number
from jevparity.wire.limits import cap_fault, surely_too_large
from jevparity.wire.values import difference

cases = CaseList()

_OUTPUT_TOKENS = 3
_WEIGHTS = {"winner": 50_000, "second": 5_000}


def _prose(kilobytes: float) -> str:
    return "word " * int(200 * kilobytes)


@dataclass(frozen=True, slots=True)
class _Load:
    """So many questions, each with this text, about this state."""

    count: int
    text: str
    state: str = ""

    @property
    def questions(self) -> Questions:
        return {f"q{at:03}": noul(f"{at} {self.text}") for at in range(self.count)}


_LONG_QUESTIONS = _Load(11, _prose(45))
_TOO_MANY = {
    "500-questions": _Load(500, _prose(1)),
    "large-state": _Load(240, _prose(2), state=_prose(45)),
    "long-questions": _LONG_QUESTIONS,
    "multi-byte-text": _Load(330, "語" * 500),
}
_NEVER_FITS = {
    "state-too-large": _Load(1, "Is it so?", state=_prose(260)),
    "too-large-together": _Load(1, _prose(130), state=_prose(130)),
}


@cases.table("chunk/budget/{row}", "chunk.budget", rows=_TOO_MANY)
async def the_caller_sees_one_decision(scenario: Scenario, load: _Load) -> None:
    result = await _evaluate(scenario, load.questions, load.state)
    _check_joined(scenario, result, load.questions)


@cases.table("chunk/budget/{row}", "chunk.budget", rows=_NEVER_FITS)
async def what_cannot_fit_is_refused_and_never_cut(scenario: Scenario, load: _Load) -> None:
    result = await _evaluate(scenario, load.questions, load.state)
    check_each_part(scenario, result)
    check_refused(result, "a state that cannot fit gave a Decision")


@cases.add("chunk/budget/one-part-fails", "chunk.budget")
async def the_other_parts_make_no_decision(scenario: Scenario) -> None:
    service = strict_service(scenario)

    def fails_one_question(request: Request) -> Reply:
        reply = service(request)
        # By its words, since a port may rename the keys of what it splits.
        holds_it = ClassifierCall(request).mentions(f"5 {_LONG_QUESTIONS.text}")
        return failure(400) if reply.status == 200 and holds_it else reply

    await evaluate_works(scenario)
    result = await scenario.evaluate(_LONG_QUESTIONS.questions, reply=fails_one_question)
    check_refused(result, "a request failed, and the rest made a Decision")


@cases.add("options/metrics/chunked", "options.metrics", needs=("chunking",))
async def all_the_parts_make_one_metric(scenario: Scenario) -> None:
    result = await _evaluate(scenario, _LONG_QUESTIONS.questions, "", Options(on_metric=True))
    tokens = only_metric(result).input_tokens
    if result.ok is not None and tokens != member(result.ok.usage, "input_tokens"):
        raise Breach("the event's tokens are not the reply's", since=2)


@cases.add("chunk/budget/costs", "chunk.budget", since=2)
async def costs_are_summed_and_calibration_kept(scenario: Scenario) -> None:
    await evaluate_works(scenario)
    result = await scenario.evaluate(
        _LONG_QUESTIONS.questions, reply=strict_service(scenario, cost=0.25)
    )
    if result.ok is None:
        raise Breach("the caller got no Decision")
    if member(result.ok.usage, "cost") not in (None, 0, 0.25 * _answered(result)):
        raise Breach("the usage is not the sum over the requests", "its cost")
    if result.ok.calibrated is False or result.ok.model != f"jev-{scenario.fresh}":
        raise Breach("splitting the questions lost the model, or the calibration")


@cases.add("chunk/budget/every-type", "chunk.budget", since=2)
async def every_type_of_answer_survives_the_split(scenario: Scenario) -> None:
    shapes: list[Callable[[str], JsonObject]] = [
        noul,
        lambda text: choice(["b", "a-winner"], text),
        lambda text: score(4, text),
    ]
    questions = {f"{at * 7 % 12}": shapes[at % 3](f"{at} {_prose(40)}") for at in range(12)}
    state: Json = {"z": [0, 0.5], "a": scenario.fresh}
    await evaluate_works(scenario)
    result = await scenario.evaluate(questions, state, reply=strict_service(scenario))
    check_each_part(scenario, result)
    usage = member(result.ok and msgspec.structs.asdict(result.ok), "usage")
    said = {key: _answer(key, question, state) for key, question in questions.items()}
    check_decision(result, scenario.decision(said, usage=usage))


_WITH_OPTIONS = Options(
    headers={"X-Title": "parts"}, request_params=encode({"user": "u"}), transport={"X-Via": "parts"}
)


@cases.add(
    "chunk/budget/with-options",
    "chunk.budget",
    needs=("options.headers", "options.body", "options.transport"),
    since=2,
)
async def every_part_goes_with_the_classifiers_options(scenario: Scenario) -> None:
    result = await _evaluate(scenario, _LONG_QUESTIONS.questions, "", _WITH_OPTIONS)
    for request in sent_requests(result):
        if not request.headers.keys() >= {"x-title", "x-via"} or request.member("user") != "u":
            raise Breach("a part went without the classifier's options")


@cases.add("chunk/budget/reused", "chunk.budget", needs=("scenarios",), since=2)
async def no_answer_or_total_carries_over(scenario: Scenario) -> None:
    await evaluate_works(scenario)
    mock = scenario.mock(strict_service(scenario))
    options = Options(keep=scenario.keep("classifier"))
    for questions in (
        _LONG_QUESTIONS.questions,
        _Load(10, _prose(46)).questions,
        _Load(1, "?").questions,
    ):
        result = await scenario.evaluate(questions, scenario.fresh, options=options, mock=mock)
        _check_joined(scenario, result, questions)
        if result.callbacks_of("inputs-changed"):
            cause = "the call changed the state or the questions that it was given"
            scenario.charge(Breach(cause, requirement="client.reuse"))


@dataclass(frozen=True, slots=True)
class _Contest:
    """A choice among `count` options, with a clear winner at one place."""

    count: int
    winners_place: int
    description: str = "word"

    @property
    def options(self) -> dict[str, str]:
        names = [f"item-{at:04}" for at in range(self.count)]
        # A suffix, so that each keeps its place in sorted order too.
        names[self.winners_place] += "-winner"
        names[self.winners_place - self.count // 2] += "-second"
        return {name: f"{name} {self.description}" for name in names}

    @property
    def winner(self) -> str:
        return f"item-{self.winners_place:04}-winner"

    @property
    def questions(self) -> Questions:
        return {"pick": choice(self.options), "beside": noul("42 Is it so?")}


_CONTESTS = {
    "256-winner-last": _Contest(256, 255),
    "256-winner-first": _Contest(256, 0),
    "511": _Contest(511, 300),
    "2000": _Contest(2000, 1777),
    "long-descriptions": _Contest(300, 150, _prose(0.45)),
}
_FEW_BUT_LONG = {f"options-of-{size}-kB": _Contest(3, 2, _prose(size)) for size in (40, 60)}


_AT_THE_SEAMS = {
    f"{count}-winner-at-{at}": _Contest(count, at)
    for count, at in ((510, 254), (510, 255), (511, 510), (700, 509))
}


@cases.table("chunk/options/{row}", "chunk.options", rows=_AT_THE_SEAMS, since=2)
@cases.table("chunk/options/{row}", "chunk.options", rows=_CONTESTS)
async def the_clear_winner_wins(scenario: Scenario, contest: _Contest) -> None:
    result = await _evaluate(scenario, contest.questions, "")
    _check_joined(scenario, result, contest.questions)
    _check_winner(result, contest)


@cases.add("chunk/options/two-choices", "chunk.options", since=2)
async def two_large_choices_stay_apart(scenario: Scenario) -> None:
    first, second = _Contest(300, 7), _Contest(260, 259)
    questions = {"a": choice(first.options), "a#0": choice(second.options), "a#1": noul("42 So?")}
    result = await _evaluate(scenario, questions, "")
    answers = result.ok.answers if result.ok else None
    for key, contest in (("a", first), ("a#0", second)):
        if members(member(answers, key, "probabilities")).keys() != contest.options.keys():
            raise Breach("the answer does not cover every option", key)
        if member(answers, key, "choice") != contest.winner:
            raise Breach("the clear winner did not win", key)
    if members(answers).keys() != questions.keys() or member(answers, "a#1", "noul") != 0.42:
        raise Breach("the Decision does not hold each question's answer")


@cases.table("chunk/budget/{row}", "chunk.budget", "chunk.options", rows=_FEW_BUT_LONG)
async def a_few_long_options_are_decided_or_refused(scenario: Scenario, contest: _Contest) -> None:
    result = await _evaluate(scenario, contest.questions, "")
    with scenario.judging("chunk.budget"):
        check_each_part(scenario, result)
        if result.error is None:
            _check_joined(scenario, result, contest.questions)
    with scenario.judging("chunk.options"):
        if result.error is None:
            _check_winner(result, contest)


def _answer(_key: str, question: JsonObject, _state: Json) -> JsonObject:
    """It depends only on the question's own words, however the port splits and renames."""
    if question["type"] == "choice":
        names = members(question["criteria"])
        return weighted(question, [_WEIGHTS.get(name.rpartition("-")[2], 1) for name in names])
    first_word = str(question["instructions"]).partition(" ")[0]
    return valued(question, int(first_word) % 100 / 100 if first_word.isdigit() else 0)


def strict_service(scenario: Scenario, **more_usage: float) -> Handler:
    """A classifier that refuses a request which is surely over the token budget."""
    usage = {"input_tokens": scenario.tokens, "output_tokens": _OUTPUT_TOKENS, **more_usage}
    answering = scenario.answering(_answer, usage=usage)

    def service(request: Request) -> Reply:
        call = ClassifierCall(request)
        return (
            over_the_budget()
            if surely_too_large(call.state, call.questions)
            else answering(request)
        )

    return service


async def _evaluate(
    scenario: Scenario, questions: Questions, state: str, options: Options = DEFAULT_OPTIONS
) -> SdkResult[Decision]:
    await evaluate_works(scenario)
    state = f"{scenario.fresh} {state}"
    return await scenario.evaluate(
        questions, state, reply=strict_service(scenario), options=options
    )


def check_each_part(scenario: Scenario, result: SdkResult[Decision]) -> None:
    """No request passes the cap on options, and each carries the whole state."""
    given = scenario.mocks[-1].trace.of(Evaluating)[-1]
    for call in result.trace.classifier_calls:
        if fault := cap_fault(call.questions):
            raise Breach("a request passes the service's limits", fault)
        if call.state != given.state:
            raise Breach("a request does not carry the whole state")


def _check_joined(scenario: Scenario, result: SdkResult[Decision], questions: Questions) -> None:
    check_each_part(scenario, result)
    if result.ok is None:
        raise Breach("the caller got no Decision")
    nouls = {key: question for key, question in questions.items() if question["type"] == "noul"}
    expected = {key: _answer(key, question, None)["noul"] for key, question in nouls.items()}
    said = members(result.ok.answers)
    seen = {key: member(said[key], "noul") for key in said if key != "pick"}
    if place := difference(expected, seen):
        raise Breach("the Decision does not hold each question's answer", place)
    answered = _answered(result)
    usage = members(result.ok.usage)
    inputs_summed = usage.get("input_tokens") == scenario.tokens * answered
    if not inputs_summed or usage.get("output_tokens") != _OUTPUT_TOKENS * answered:
        raise Breach("the usage is not the sum over the requests")
    if usage.get("cost") is not None:
        cause = "the usage has a cost, and no reply gave one"
        scenario.charge(Breach(cause, requirement="decode.absent-cost"))


def _answered(result: SdkResult[Decision]) -> int:
    return sum(bool(call.answers) for call in result.trace.classifier_calls)


def _check_winner(result: SdkResult[Decision], contest: _Contest) -> None:
    options = contest.options
    offered = {
        (name, str(description))
        for call in result.trace.classifier_calls
        for question in call.questions.values()
        if question["type"] == "choice"
        for name, description in members(question["criteria"]).items()
    }
    if offered != options.items():
        raise Breach("an option was never offered, or not with its description")
    answer = member(result.ok and result.ok.answers, "pick")
    shares = {name: number(p) or 0 for name, p in members(member(answer, "probabilities")).items()}
    if shares.keys() != options.keys():
        raise Breach("the answer does not cover every option")
    if abs(sum(shares.values()) - 1) > 0.1:
        raise Breach("the merged probabilities do not add up to 1")
    winner = contest.winner
    if member(answer, "choice") != winner or max(shares, key=shares.__getitem__) != winner:
        raise Breach("the clear winner did not win")
