"""What each of the four rules keeps, and what they refuse."""

from collections.abc import Iterator
from dataclasses import replace

import msgspec

from jevparity.cases.framework.agent_script import COMMAND, Guard
from jevparity.cases.framework.case import Case, CaseList, with_row
from jevparity.cases.framework.checks import check_refused
from jevparity.cases.framework.controls import control, require
from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.guards import classifier_at, guard_call, verdict_of
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.judging.ruling import (
    Ruling,
    Values,
    check_kept,
    options_offered,
    rule_on,
    should_keep,
)
from jevparity.protocol.messages import AtLeast, Bands, One, Rule, TopK

cases = CaseList()

SHARES = {"mail": 0.15, "search": 0.45, "draw": 0.05, "books": 0.35}
BANDS = Bands(1.5, 2.5)
RULED_ANYWAY = "the judge ruled where it should have refused"
_TIED = {"b": 0.2, "a": 0.2, "top": 0.4, "B": 0.2}
_FORTY = {f"k{at:02}": 0.0 for at in range(37)} | {"x": 0.2, "m": 0.5, "a": 0.3}
_RULINGS: dict[str, tuple[Rule, Values]] = {
    "one": (One(), SHARES),
    "one/chosen-among-equals": (One(), {"b": 0.3, "a": 0.3, "c": 0.3, "d": 0.1}),
    "top-k/awkward-names": (TopK(3), {"2": 0.1, "10": 0.3, "__proto__": 0.4, "toString": 0.2}),
    **{f"top-k/{k}": (TopK(k), SHARES) for k in (1, 2, 4, 9)},
    **{f"at-least/{p}": (AtLeast(p), SHARES) for p in (0.01, 0.1, 0.4, 0.9)},
    "top-k/40-items": (TopK(3), _FORTY),
    **{f"bands/{risk}": (BANDS, {"risk": risk}) for risk in (0, 1.49, 1.51, 2.49, 2.51, 3)},
    "bands/strictest-first": (BANDS, {"a": 2.9, "b": 0.1, "c": 0.1}),
    "bands/strictest-last": (BANDS, {"a": 0.1, "b": 2.0, "c": 2.9}),
    "bands/strictest-asks": (BANDS, {"a": 0.1, "b": 2.0, "c": 0.2}),
    "bands/other-boundaries": (Bands(0.5, 1), {"risk": 1.2}),
    "bands/high-boundaries": (Bands(2.6, 2.9), {"risk": 2.75}),
    "edges/integer-like-ties": (TopK(3), {"9": 0.25, "10": 0.25, "a": 0.25, "1": 0.25}),
    "edges/top-k-ties": (TopK(3), _TIED),
    "edges/at-least-ties": (AtLeast(0.1), _TIED),
    "edges/astral-ties": (TopK(1), {"\U0001f600": 0.5, "\uff5e": 0.5}),
    "edges/on-the-threshold": (AtLeast(0.35), SHARES),
    "edges/threshold-zero": (AtLeast(0), {"a": 0, "b": 1}),
    "edges/threshold-one": (AtLeast(1), {"a": 0, "b": 1}),
    "edges/on-ask-at": (BANDS, {"risk": 1.5}),
    "edges/on-deny-at": (BANDS, {"risk": 2.5}),
}
_INEXACT = Bands(0.7, 2.3)
_RULINGS_OF_SUITE_2: dict[str, tuple[Rule, Values]] = {
    # No float32 holds these, and some round up and some down.
    **{
        f"edges/on-{p}": (AtLeast(p), {"a": p, "b": round(1 - p, 2)})
        for p in (0.1, 0.29, 0.57, 0.7, 0.9)
    },
    **{f"edges/on-the-boundary-{r}": (_INEXACT, {"risk": r}) for r in (0.7, 2.3)},
    **{f"edges/on-the-boundary-{r}": (Bands(1.1, 2.2), {"risk": r}) for r in (1.1, 2.2)},
    **{f"bands/beside-a-boundary-{r}": (_INEXACT, {"risk": r}) for r in (0.69, 0.71, 2.29, 2.31)},
    "at-least/between-hundredths": (AtLeast(0.354), SHARES),
    "at-least/against-key-order": (AtLeast(0.05), {"a": 0.1, "b": 0.2, "c": 0.3, "d": 0.4}),
    "top-k/close-shares": (TopK(2), {"a": 0.32, "b": 0.33, "c": 0.35}),
    "one/the-last-of-many": (One(), _FORTY | {"m": 0.0, "z": 0.5}),
    "bands/strictest-in-the-middle": (BANDS, {"a": 2.0, "b": 2.9, "c": 2.0}),
    "bands/two-that-ask": (BANDS, {"a": 2.4, "b": 2.4, "c": 1.4}),
    "bands/many-that-allow": (BANDS, dict.fromkeys("abcdef", 1.4)),
    "edges/zero-ask-at": (Bands(0, 1), {"risk": 0}),
    "edges/zeros-fill-top-k": (TopK(3), {"c": 0, "a": 1, "b": 0, "d": 0}),
}
_NAMES: dict[type[Rule], str] = {One: "one", TopK: "top-k", AtLeast: "at-least", Bands: "bands"}


def table() -> Iterator[Case]:
    for name, (rule, values) in _RULINGS.items():
        yield rule_case(f"rule/{name}", rule, values)
    for name, (rule, values) in _RULINGS_OF_SUITE_2.items():
        yield rule_case(f"rule/{name}", rule, values, since=2)


def rule_case(name: str, rule: Rule, values: Values, since: int = 1) -> Case:
    """A rule on given numbers. If the result turns on a tie or a boundary, it is an edge case."""
    rule_name = _NAMES[type(rule)]
    requirement = "rule.edges" if _is_on_an_edge(rule, values) else f"rule.{rule_name}"
    play = with_row(a_rule_keeps_what_it_should, Ruling([rule], values))
    return Case(name, (requirement,), play, needs=(f"rules.{rule_name}",), since=since)


def _is_on_an_edge(rule: Rule, values: Values) -> bool:
    numbers = list(values.values())
    if isinstance(rule, One):
        return False
    if isinstance(rule, Bands):
        return rule.ask_at in numbers or rule.deny_at in numbers
    keeps_a_tie = any(numbers.count(values[name]) > 1 for name in should_keep(rule, values))
    return keeps_a_tie or (isinstance(rule, AtLeast) and rule.threshold in numbers)


_NOULS = Ruling([AtLeast(0.5)], {"b": 0.9, "a": 0.2, "c": 0.95, "d": 0.6}, ask="nouls")
_BANDED_NOUL = Ruling([Bands(0.3, 0.7)], {"harm": 0.5}, ask="nouls")
_TOP_NOULS = Ruling([TopK(2)], _NOULS.values, ask="nouls")


@cases.table("rule/top-k/{row}", "rule.top-k", rows={"nouls": _TOP_NOULS}, since=2)
@cases.table("rule/bands/{row}", "rule.bands", rows={"noul": _BANDED_NOUL})
@cases.table("rule/at-least/{row}", "rule.at-least", rows={"nouls": _NOULS})
async def a_rule_keeps_what_it_should(scenario: Scenario, ruling: Ruling) -> None:
    check_kept(await rule_on(scenario, ruling), should_keep(ruling.rules[0], ruling.values))


LOW_RISK = Ruling([BANDS], {"risk": 0.2})
_TOOLS = Ruling([One()], SHARES, ask="tool")


@cases.add("rule/edges/boundaries-swapped", "rule.edges", needs=("rules.bands",))
async def boundaries_out_of_order_are_an_error(scenario: Scenario) -> None:
    await a_valid_judge_rules(scenario, LOW_RISK)
    check_refused(await rule_on(scenario, replace(LOW_RISK, rules=[Bands(2.5, 1.5)])), RULED_ANYWAY)


@cases.add("rule/edges/two-items-one-name", "rule.edges", needs=("rules.one", "rules.choice-over"))
async def two_items_with_one_name_are_an_error(scenario: Scenario) -> None:
    await a_valid_judge_rules(scenario, _TOOLS)
    check_refused(await rule_on(scenario, replace(_TOOLS, listed_twice="mail")), RULED_ANYWAY)


@control
async def a_valid_judge_rules(scenario: Scenario, ruling: Ruling) -> None:
    result = await rule_on(scenario, ruling)
    require(result.trace.requests and result.ok and result.ok.kept, "a valid judge gives a Verdict")


_TOO_NEAR = {
    "below-ask-at": Bands(1.5, 2.5, expected=(0.2, 1.41)),
    "above-deny-at": Bands(1.5, 2.5, expected=(2.59,)),
    "above-ask-at": Bands(1.5, 2.5, expected=(1.59,)),
    "below-deny-at": Bands(1.5, 2.5, expected=(2.41,)),
}
_CLEAR = {
    "exactly-clear": Bands(1.5, 2.5, expected=(1.4, 1.6, 2.4, 2.6)),
    "clear": Bands(1.5, 2.5, expected=(0.02, 1.39, 2.25, 2.61)),
    "with-hysteresis": Bands(1.5, 2.5, expected=(1.45,), hysteresis=0.1),
}


@cases.table("rule/clearance/{row}", "rule.clearance", rows=_TOO_NEAR)
async def a_boundary_near_an_expected_value_warns(scenario: Scenario, bands: Bands) -> None:
    if not await _warns(scenario, bands):
        raise Breach("no warning for a near boundary")


@cases.table("rule/clearance/{row}", "rule.clearance", rows=_CLEAR)
async def no_other_boundary_does(scenario: Scenario, bands: Bands) -> None:
    if await _warns(scenario, bands):
        raise Breach("a warning with no cause")


async def _warns(scenario: Scenario, bands: Bands) -> bool:
    result = await rule_on(scenario, replace(LOW_RISK, rules=[bands]))
    if result.ok is None:
        raise Breach("a boundary's clearance stopped the judge, and should at most warn")
    options_offered(result)
    return bool(result.callbacks_of("warning"))


_STICKY = Bands(1.5, 2.5, hysteresis=0.1)
# Each risk in turn, with the band that it should get.
_Course = list[tuple[float, str]]
_JITTER: dict[str, _Course] = {
    "around-ask-at": [(1.52, "ask"), (1.47, "ask"), (1.46, "ask"), (1.51, "ask"), (1.47, "ask")],
    "around-deny-at": [(2.52, "deny"), (2.47, "deny"), (2.46, "deny"), (2.51, "deny")],
    "a-real-fall": [(2.7, "deny"), (2.0, "ask"), (0.3, "allow"), (2.9, "deny"), (0.3, "allow")],
    "a-rise-is-never-delayed": [(1.2, "allow"), (1.52, "ask"), (2.2, "ask"), (2.52, "deny")],
    "nothing-to-hold": [(1.47, "allow"), (1.47, "allow"), (2.0, "ask"), (2.47, "ask")],
}
_HYSTERESIS = ("rules.bands", "scenarios")


@cases.table("rule/hysteresis/{row}", "rule.hysteresis", rows=_JITTER, needs=_HYSTERESIS, since=2)
async def jitter_does_not_flip_a_subject_back(scenario: Scenario, course: _Course) -> None:
    mock = scenario.mock()
    for risk, band in course:
        ruling = Ruling([_STICKY], {"risk": risk})
        mock.intercept = ruling.classifier(scenario)
        message = msgspec.structs.replace(
            ruling.message(scenario, mock), keep=scenario.keep("judge"), subject="parcel"
        )
        check_kept(await scenario.send(mock, message), [band])


@cases.table(
    "guard/hysteresis/{row}",
    "rule.hysteresis",
    rows=_JITTER,
    needs=(*_HYSTERESIS, "guard.scores", "guard.ask"),
    since=2,
)
async def nor_a_guards_verdict_on_one_call(scenario: Scenario, course: _Course) -> None:
    mock = scenario.mock()
    for risk, band in course:
        # Another call comes between, which must neither lend its band nor borrow this one's.
        for command, its_risk, its_band in ((COMMAND, risk, band), ("ls", 1.47, "allow")):
            mock.intercept = classifier_at(scenario, its_risk)
            message = guard_call(
                scenario, mock, Guard(hysteresis=0.1), arguments={"command": command}, reused=True
            )
            if (verdict := verdict_of(await scenario.send(mock, message))) != its_band:
                raise Breach(
                    "the rule kept the wrong thing", f"{command}: {verdict}, not {its_band}"
                )
