"""judge({on, ask, rule}): what reaches the backend, what a Verdict holds, and trees."""

from typing import get_args

import msgspec

from jevparity.cases.framework.case import CaseList
from jevparity.cases.framework.checks import check_error_class
from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.judging.rules import SHARES
from jevparity.cases.judging.ruling import (
    Ruling,
    described,
    options_offered,
    ranked,
    rule_on,
    state_of,
)
from jevparity.protocol.messages import AtLeast, ItemKind, One, TopK
from jevparity.wire.values import difference

cases = CaseList()

_ONE = ("rules.one",)
_TREE = ("rules.choice-over", "rules.top-k")


@cases.add("judge/on", "judge.on", needs=_ONE)
async def only_what_on_returns_is_sent(scenario: Scenario) -> None:
    result = await rule_on(scenario, Ruling([One()], SHARES, on=("task", "user")))
    options_offered(result)
    state, calls = state_of(scenario), result.trace.classifier_calls
    if any(call.mentions(str(state["private"])) for call in calls):
        raise Breach("state that `on` leaves out reached the backend")
    if calls[0].state != {"task": state["task"], "user": state["user"]}:
        raise Breach("the state is not what `on` returned")


_KINDS: dict[str, ItemKind] = {kind: kind for kind in get_args(ItemKind)}


@cases.table("judge/choice-over/{row}", "judge.choice-over", rows=_KINDS, needs=_ONE)
async def items_become_options(scenario: Scenario, kind: ItemKind) -> None:
    result = await rule_on(scenario, Ruling([One()], SHARES, ask=kind))
    if not result.trace.requests or options_offered(result) != [described(SHARES)]:
        raise Breach("the options are not the items' names and descriptions")


_SINGLE = {
    "calibrated": Ruling([One()], SHARES),
    "uncalibrated": Ruling([One()], SHARES, calibrated=False),
}
_OF_A_TREE = {"tree": Ruling([TopK(4), TopK(1)], SHARES, ask="skill")}


@cases.table("judge/verdict/{row}", "judge.verdict", rows=_OF_A_TREE, needs=(*_TREE, "rules.tree"))
@cases.table("judge/verdict/{row}", "judge.verdict", rows=_SINGLE)
async def a_verdict_carries_its_decisions_facts(scenario: Scenario, ruling: Ruling) -> None:
    result = await rule_on(scenario, ruling)
    options_offered(result)
    if result.ok is None or not isinstance(result.ok.kept, list):
        raise Breach("the Verdict has no kept")
    seen = msgspec.structs.asdict(result.ok)
    facts = {"evidence": SHARES, "model": f"jev-{scenario.fresh}", "calibrated": ruling.calibrated}
    if place := difference(facts, {name: seen[name] for name in facts}):
        raise Breach("the Verdict does not carry its Decision's facts", place)


@cases.add("judge/tree", "judge.tree", needs=_TREE)
async def each_judge_sees_what_the_last_one_kept(scenario: Scenario) -> None:
    result = await rule_on(scenario, Ruling([TopK(3), TopK(2), TopK(1)], SHARES, ask="skill"))
    best_first = ranked(SHARES)
    if options_offered(result) != [described(best_first[:count]) for count in (4, 3, 2)]:
        raise Breach("a judge was not offered exactly what the last one kept")
    if result.ok is None or result.ok.kept != best_first[:1]:
        raise Breach("the tree's Verdict is not the last judge's")


@cases.add("judge/tree/none-kept", "judge.tree", needs=(*_TREE, "rules.at-least"))
async def a_tree_ends_when_nothing_is_kept(scenario: Scenario) -> None:
    result = await rule_on(scenario, Ruling([AtLeast(0.9), TopK(1)], SHARES, ask="skill"))
    if any(options_offered(result)[1:]) or (result.ok and result.ok.kept):
        raise Breach("a judge kept nothing, and the next was offered items all the same")
    check_error_class(result)
