"""judge({on, ask, rule}): what reaches the backend, what a Verdict holds, and trees."""

from typing import get_args

import msgspec

from jevparity.cases.framework.case import CaseList
from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.trace import SdkResult
from jevparity.cases.judging.rules import BANDS, SHARES
from jevparity.cases.judging.ruling import (
    Ruling,
    check_kept,
    described,
    options_offered,
    ranked,
    rule_on,
    should_keep,
    state_of,
)
from jevparity.protocol import encode
from jevparity.protocol.messages import AtLeast, Item, ItemKind, One, Rule, TopK
from jevparity.protocol.replies import Verdict
from jevparity.wire.json_data import members
from jevparity.wire.values import difference

cases = CaseList()

_ONE = ("rules.one",)
_TREE = ("rules.choice-over", "rules.top-k")


@cases.add("judge/on", "judge.on", needs=_ONE)
async def only_what_on_returns_is_sent(scenario: Scenario) -> None:
    result = await rule_on(scenario, Ruling([One()], SHARES, on=("task", "user")))
    options_offered(result)
    _check_nothing_private(scenario, result)
    state = state_of(scenario)
    if result.trace.classifier_calls[0].state != {"task": state["task"], "user": state["user"]}:
        raise Breach("the state is not what `on` returned")


_KINDS: dict[str, ItemKind] = {kind: kind for kind in get_args(ItemKind)}


@cases.table("judge/choice-over/{row}", "judge.choice-over", rows=_KINDS, needs=_ONE)
async def items_become_options(scenario: Scenario, kind: ItemKind) -> None:
    result = await rule_on(scenario, Ruling([One()], SHARES, ask=kind))
    if not result.trace.requests or options_offered(result) != [described(SHARES)]:
        raise Breach("the options are not the items' names and descriptions")


_SINGLE = {"calibrated": Ruling([One()], SHARES)}
_BANDED = {"bands": Ruling([BANDS], {"a": 0.25, "b": 2.0})}
_LEFT_OUT = {"top-k": Ruling([TopK(2)], SHARES)}
_OF_A_TREE = {"tree": Ruling([TopK(4), TopK(1)], SHARES, ask="skill")}


@cases.table("judge/verdict/{row}", "judge.verdict", rows=_OF_A_TREE, needs=(*_TREE, "rules.tree"))
@cases.table("judge/verdict/{row}", "judge.verdict", rows=_BANDED, needs=("rules.bands",), since=2)
@cases.table(
    "judge/verdict/{row}", "judge.verdict", rows=_LEFT_OUT, needs=("rules.top-k",), since=2
)
@cases.table("judge/verdict/{row}", "judge.verdict", rows=_SINGLE)
async def a_verdict_carries_its_decisions_facts(scenario: Scenario, ruling: Ruling) -> None:
    result = await rule_on(scenario, ruling)
    options_offered(result)
    if result.ok is None or not isinstance(result.ok.kept, list):
        raise Breach("the Verdict has no kept")
    verdict = result.ok
    expected = {
        "evidence": ruling.values,
        "model": f"jev-{scenario.fresh}",
        "calibrated": ruling.calibrated,
    }
    # Evidence may be a bucket, such as "high", which the kit has no number to compare with.
    evidence = {
        name: ruling.values.get(name) if isinstance(given, str) else given
        for name, given in members(verdict.evidence).items()
    }
    seen = {"evidence": evidence, "model": verdict.model, "calibrated": verdict.calibrated}
    if place := difference(expected, seen):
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


_OTHER_SHARES = {"mail": 0.5, "maps": 0.2, "notes": 0.3}
_SCENARIOS = ("scenarios",)


@cases.add("judge/on/nothing", "judge.on", needs=(*_ONE, *_SCENARIOS), since=2)
async def an_on_that_returns_nothing_shows_nothing(scenario: Scenario) -> None:
    """The SDK may refuse the empty state. It may not fall back on the whole one."""
    await only_what_on_returns_is_sent(scenario)
    _check_nothing_private(scenario, await rule_on(scenario, Ruling([One()], SHARES, on=())))


@cases.add("judge/on/in-a-tree", "judge.on", needs=(*_TREE, "rules.tree"), since=2)
async def every_judge_of_a_tree_has_its_on(scenario: Scenario) -> None:
    result = await rule_on(
        scenario, Ruling([TopK(3), TopK(2), TopK(1)], SHARES, "skill", on=("task",))
    )
    options_offered(result)
    _check_nothing_private(scenario, result)


def _check_nothing_private(scenario: Scenario, result: SdkResult[Verdict]) -> None:
    if any(
        call.mentions(str(state_of(scenario)["private"])) for call in result.trace.classifier_calls
    ):
        raise Breach("state that `on` leaves out reached the backend")


@cases.add("judge/on/in-turn", "judge.on", needs=(*_ONE, *_SCENARIOS), since=2)
async def on_is_applied_to_each_state(scenario: Scenario) -> None:
    ruling = Ruling([One()], SHARES, on=("task",))
    mock = scenario.mock(ruling.classifier(scenario))
    for task in ("first", "second"):
        state = encode({**state_of(scenario), "task": task})
        message = msgspec.structs.replace(
            ruling.message(scenario, mock), state=state, keep=scenario.keep("judge")
        )
        calls = (await scenario.send(mock, message)).trace.classifier_calls
        if [call.state for call in calls] != [{"task": task}]:
            raise Breach("the state is not what `on` returned")


@cases.add(
    "judge/choice-over/redescribed", "judge.choice-over", needs=(*_TREE, *_SCENARIOS), since=2
)
async def the_same_names_get_this_calls_descriptions(scenario: Scenario) -> None:
    ruling = Ruling([TopK(2)], SHARES, "skill")
    mock = scenario.mock(ruling.classifier(scenario))
    for wording in ("Old", "New"):
        items = tuple(Item("skill", name, f"{wording} {name}") for name in SHARES)
        message = msgspec.structs.replace(
            ruling.message(scenario, mock), items=items, keep=scenario.keep("judge")
        )
        offered = options_offered(await scenario.send(mock, message))
        if offered != [{item.name: item.description for item in items}]:
            raise Breach("a judge that had ruled before did not offer this call's items")


_REUSED = "judge/{row}/reused"
_A_JUDGE: dict[str, list[Rule]] = {"choice-over": [TopK(2)]}
_A_TREE: dict[str, list[Rule]] = {"tree": [TopK(2), TopK(1)]}


@cases.table(_REUSED, "judge.tree", rows=_A_TREE, needs=(*_TREE, *_SCENARIOS), since=2)
@cases.table(_REUSED, "judge.choice-over", rows=_A_JUDGE, needs=(*_TREE, *_SCENARIOS), since=2)
async def one_judge_rules_on_other_items(scenario: Scenario, rules: list[Rule]) -> None:
    rulings = [Ruling(rules, shares, "skill") for shares in (SHARES, _OTHER_SHARES, SHARES)]
    mocks = [scenario.mock(ruling.classifier(scenario)) for ruling in rulings]
    messages = [
        msgspec.structs.replace(ruling.message(scenario, mock), keep=scenario.keep("judge"))
        for ruling, mock in zip(rulings, mocks, strict=True)
    ]
    for ruling, mock, message in zip(rulings, mocks, messages, strict=True):
        result = await scenario.send(mock, message)
        if options_offered(result)[0] != described(ruling.values):
            raise Breach("a judge that had ruled before did not offer this call's items")
        check_kept(result, should_keep(rules[-1], ruling.values))
    for ruling, result in zip(
        rulings, await scenario.send_together(mocks[0], messages), strict=True
    ):
        if result.ok is None or result.ok.kept != should_keep(rules[-1], ruling.values):
            raise Breach("rulings at once did not each keep their own")
