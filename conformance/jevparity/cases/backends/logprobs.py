"""Logprobs as tokenizers give them: answers in several tokens, among rivals that are no answer.

How each row's expected shares are derived. At one token, drop the rivals that could start no
declared answer, and scale the rest to sum to 1. An answer's share is the product of those scaled
odds along its tokens. Only the sampled path is known, so a rival that starts several answers gives
one share to all of them together.

In `shared-first-token` the model writes "parcel", then "-air". At the first token "maybe" is no
answer, which leaves 0.64 / 0.8 for "parcel" and 0.16 / 0.8 for "bill". At the second "-road" is
none, which leaves 0.75 for "-air" and 0.25 for "-sea". So parcel-air has 0.8 * 0.75 = 0.6,
parcel-sea has 0.2, and billing has 0.2.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from jevparity.cases.backends.emulation import Emulated, ModelPlan, emulate, emulation_works
from jevparity.cases.backends.llm import check_distributions
from jevparity.cases.framework.case import CaseList
from jevparity.cases.framework.endings import Breach, Inconclusive
from jevparity.cases.framework.scenario import Scenario
from jevparity.mock.structured import MALFORMED_TOKENS, Odds, Sampling, pieces_of, wants_logprobs
from jevparity.wire.json_data import members, number

cases = CaseList()

# Wide enough for scaling at each token, or once at the end.
_CLOSE = 0.05


@dataclass(frozen=True, slots=True)
class _Answer:
    """How the model writes its answer to the question of one type, and the shares that follow.

    Names joined by `|` have that share between them.
    """

    kind: str
    tokens: Sequence[Odds]
    shares: Mapping[str, float]

    @property
    def text(self) -> str:
        return "".join(next(iter(odds)) for odds in self.tokens)


def _in_one_token(kind: str, odds: Odds, space: str = "") -> _Answer:
    total = sum(odds.values())
    shares = {name: share / total for name, share in odds.items()}
    return _Answer(kind, [{space + name: share for name, share in odds.items()}], shares)


def _usual_answers(space: str = "") -> list[_Answer]:
    return [
        _in_one_token("noul", {"true": 0.7, "false": 0.3}, space),
        _in_one_token("choice", {"shipping": 0.6, "billing": 0.3, "legal": 0.1}),
        _in_one_token("score", {"2": 0.5, "3": 0.29, "0": 0.2}, space),
    ]


@dataclass(frozen=True, slots=True)
class _Row:
    answers: Sequence[_Answer]
    sampling: Sampling = field(default_factory=Sampling)
    plan: ModelPlan = field(default_factory=ModelPlan)

    def with_odds(self) -> ModelPlan:
        odds = {answer.text: answer.tokens for answer in self.answers}
        return replace(self.plan, sampling=replace(self.sampling, odds=odds))


_PARCELS = ("billing", "parcel-air", "parcel-sea")
_IN_TWO_TOKENS = _Answer(
    "choice",
    [{"parcel": 0.64, "bill": 0.16, "maybe": 0.2}, {"-air": 0.6, "-sea": 0.2, "-road": 0.2}],
    {"parcel-air": 0.6, "parcel-sea": 0.2, "billing": 0.2},
)
_BESIDE_A_PREFIX = _Answer(
    "choice", [{"billing": 0.6, "parcel": 0.4}], {"billing": 0.6, "parcel-air|parcel-sea": 0.4}
)
_ROWS = {
    "": _Row(_usual_answers()),
    "/leading-spaces": _Row(_usual_answers(" "), Sampling(space=" ")),
    "/no-bytes": _Row(_usual_answers(), Sampling(with_bytes=False)),
    "/rivals-everywhere": _Row(_usual_answers(), Sampling(noise=0.25)),
    "/sampled-is-not-the-likeliest": _Row(
        [_in_one_token("choice", {"shipping": 0.2, "billing": 0.1, "legal": 0.7})]
    ),
    "/half-is-unlisted": _Row(
        [_in_one_token("choice", {"shipping": 0.25, "billing": 0.15, "legal": 0.1})]
    ),
    "/shared-first-token": _Row([_IN_TWO_TOKENS], plan=ModelPlan(_PARCELS, "parcel-air")),
    "/rival-starts-two-options": _Row([_BESIDE_A_PREFIX], plan=ModelPlan(_PARCELS, "billing")),
}


@cases.table("llm/logprobs{row}", "llm.logprobs", rows=_ROWS)
async def the_probabilities_follow_the_logprobs(scenario: Scenario, row: _Row) -> None:
    emulated = await emulate(scenario, row.with_odds())
    if not wants_logprobs(emulated.call.request):
        raise Breach("the call does not ask for logprobs")
    if emulated.result.ok is None:
        raise Breach("a reply with logprobs gave no Decision")
    # A schema may name the answers by labels of its own, which the mock has no odds for.
    written = pieces_of(emulated.models_text)
    if not any(a.text in written for a in [*row.answers, *_usual_answers(row.sampling.space)]):
        raise Inconclusive("the mock found no token of the port's answers to give odds for")
    for answer in row.answers:
        if answer.text in written:
            _check_shares(emulated, answer)


def _check_shares(emulated: Emulated, expected: _Answer) -> None:
    answer = emulated.answer(expected.kind)
    seen = {name: number(share) for name, share in members(answer.get("probabilities")).items()}
    if (truth := number(answer.get("noul"))) is not None:
        seen = {"true": truth, "false": 1 - truth}
    for names, share in expected.shares.items():
        parts = [seen.get(name) for name in names.split("|")]
        if None in parts or abs(sum(filter(None, parts)) - share) > _CLOSE:
            raise Breach("the probabilities do not follow the logprobs", f"{names}: {parts}")


_MALFORMED = {
    name: _Row(_usual_answers(), Sampling(spoil=spoil)) for name, spoil in MALFORMED_TOKENS.items()
}


@cases.table("llm/invalid/{row}", "decode.rejects-invalid", rows=_MALFORMED, needs=("llm",))
async def malformed_logprobs_are_refused_or_set_aside(scenario: Scenario, row: _Row) -> None:
    await emulation_works(scenario)
    emulated = await emulate(scenario, row.with_odds())
    if emulated.result.ok is not None:
        check_distributions(emulated)


@cases.add("llm/logprobs/when-false", "llm.logprobs", since=2)
async def a_noul_is_the_share_of_true_whichever_was_sampled(scenario: Scenario) -> None:
    says_false = ModelPlan(edit=lambda text: text.replace("true", "false"))
    row = _Row([_in_one_token("noul", {"false": 0.9, "true": 0.1})], plan=says_false)
    await the_probabilities_follow_the_logprobs(scenario, row)


@cases.add("llm/logprobs/the-score", "llm.logprobs", since=2)
async def a_score_is_the_mean_of_its_levels(scenario: Scenario) -> None:
    row = _Row([_in_one_token("score", {"2": 0.5, "0": 0.5})])
    await the_probabilities_follow_the_logprobs(scenario, row)
    emulated = await emulate(scenario, row.with_odds())
    score = number(emulated.answer("score").get("score"))
    if "2" in pieces_of(emulated.models_text) and (score is None or abs(score - 1) > _CLOSE):
        raise Breach("the score does not follow the logprobs", str(score))
