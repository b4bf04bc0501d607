"""judge({on, ask, rule}): what reaches the backend, and what each rule keeps."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from jevparity.cases.framework.case import AnyCase, Breach, Case, Findings
from jevparity.cases.framework.checks import answering, noul, own_error, questions_of, score
from jevparity.cases.framework.lab import Lab
from jevparity.cases.framework.step import Inconclusive, Step
from jevparity.mock.answers import valued, weighted
from jevparity.mock.core import Mock
from jevparity.protocol import encode
from jevparity.wire.values import difference

Rule = dict[str, Any]
Values = dict[str, float]

_SHARES = {"mail": 0.15, "search": 0.45, "draw": 0.05, "books": 0.35}
_TIED = {"b": 0.2, "a": 0.2, "top": 0.4, "B": 0.2}
_ONE: Rule = {"kind": "one"}
_BANDS: Rule = {"kind": "bands", "ask_at": 1.5, "deny_at": 2.5}
_REQUIREMENTS = {
    "one": "rule.one",
    "top_k": "rule.top-k",
    "at_least": "rule.at-least",
    "bands": "rule.bands",
}


def _top(k: int) -> Rule:
    return {"kind": "top_k", "k": k}


def _least(threshold: float) -> Rule:
    return {"kind": "at_least", "threshold": threshold}


_RULINGS: dict[str, tuple[Rule, Values]] = {
    "one": (_ONE, _SHARES),
    "one/chosen-among-equals": (_ONE, {"b": 0.3, "a": 0.3, "c": 0.3, "d": 0.1}),
    "top-k/awkward-names": (_top(3), {"2": 0.1, "10": 0.3, "__proto__": 0.4, "toString": 0.2}),
    **{f"top-k/{k}": (_top(k), _SHARES) for k in (1, 2, 4, 9)},
    **{f"at-least/{p}": (_least(p), _SHARES) for p in (0.01, 0.1, 0.4, 0.9)},
    "top-k/40-items": (
        _top(3),
        {f"k{at:02}": 0 for at in range(37)} | {"x": 0.2, "m": 0.5, "a": 0.3},
    ),
    **{f"bands/{risk}": (_BANDS, {"risk": risk}) for risk in (0, 1.49, 1.51, 2.49, 2.51, 3)},
    "bands/strictest-first": (_BANDS, {"a": 2.9, "b": 0.1, "c": 0.1}),
    "bands/strictest-last": (_BANDS, {"a": 0.1, "b": 2.0, "c": 2.9}),
    "bands/strictest-asks": (_BANDS, {"a": 0.1, "b": 2.0, "c": 0.2}),
    "bands/other-boundaries": (_BANDS | {"ask_at": 0.5, "deny_at": 1}, {"risk": 1.2}),
    "bands/high-boundaries": (_BANDS | {"ask_at": 2.6, "deny_at": 2.9}, {"risk": 2.75}),
    "edges/integer-like-ties": (_top(3), {"9": 0.25, "10": 0.25, "a": 0.25, "1": 0.25}),
    "edges/top-k-ties": (_top(3), _TIED),
    "edges/at-least-ties": (_least(0.1), _TIED),
    "edges/astral-ties": (_top(1), {"\U0001f600": 0.5, "\uff5e": 0.5}),
    "edges/on-the-threshold": (_least(0.35), _SHARES),
    "edges/threshold-zero": (_least(0), {"a": 0, "b": 1}),
    "edges/threshold-one": (_least(1), {"a": 0, "b": 1}),
    "edges/on-ask-at": (_BANDS, {"risk": 1.5}),
    "edges/on-deny-at": (_BANDS, {"risk": 2.5}),
}


def cases() -> Iterator[AnyCase]:
    for name, (rule, values) in _RULINGS.items():
        yield rule_case(f"rule/{name}", rule, values)
    nouls = {"b": 0.9, "a": 0.2, "c": 0.95, "d": 0.6}
    perform = partial(_judge, [_least(0.5)], nouls, ask="nouls")
    yield Case("rule/at-least/nouls", ("rule.at-least",), perform, partial(_kept, ["c", "b", "d"]))
    low = _BANDS | {"ask_at": 0.3, "deny_at": 0.7}
    perform = partial(_judge, [low], {"harm": 0.5}, ask="nouls")
    yield Case("rule/bands/noul", ("rule.bands",), perform, partial(_kept, ["ask"]))
    yield Case("judge/on", ("judge.on",), _looks_at_part, _only_that, ("rules.one",))
    for kind in ("tool", "skill", "agent", "a2a-skill"):
        perform = partial(_judge, [_ONE], _SHARES, ask=kind)
        yield Case(
            f"judge/choice-over/{kind}", ("judge.choice-over",), perform, _offers, ("rules.one",)
        )
    for calibrated in (True, False):
        name = f"judge/verdict/{'calibrated' if calibrated else 'uncalibrated'}"
        perform = partial(_judge, [_ONE], _SHARES, calibrated=calibrated)
        yield Case(name, ("judge.verdict",), perform, partial(_verdict, calibrated))
    tree = partial(_judge, [_top(3), _top(2), _top(1)], _SHARES, ask="skill")
    needs = ("rules.choice-over", "rules.top-k")
    yield Case("judge/tree", ("judge.tree",), tree, _narrows, needs)
    bare = partial(_judge, [_least(0.9), _top(1)], _SHARES, ask="skill")
    yield Case("judge/tree/none-kept", ("judge.tree",), bare, _ends, (*needs, "rules.at-least"))
    whole = partial(_judge, [_top(4), _top(1)], _SHARES, ask="skill")
    check = partial(_verdict, True)
    yield Case("judge/verdict/tree", ("judge.verdict",), whole, check, (*needs, "rules.tree"))
    yield from _refusals()
    for name, expected, hysteresis, warns in [
        ("below-ask-at", [0.2, 1.41], 0, True),
        ("above-deny-at", [2.59], 0, True),
        ("above-ask-at", [1.59], 0, True),
        ("below-deny-at", [2.41], 0, True),
        ("exactly-clear", [1.4, 1.6, 2.4, 2.6], 0, False),
        ("clear", [0.02, 1.39, 2.25, 2.61], 0, False),
        ("with-hysteresis", [1.45], 0.1, False),
    ]:
        rule = _BANDS | {"expected": expected} | ({"hysteresis": hysteresis} if hysteresis else {})
        perform = partial(_judge, [rule], {"risk": 0.2})
        yield Case(f"rule/clearance/{name}", ("rule.clearance",), perform, partial(_warned, warns))


def _refusals() -> Iterator[AnyCase]:
    risk = {"risk": 0.2}
    refused = partial(own_error, accepted="the judge ruled where it should have refused")
    opted = partial(_judge, [_BANDS | {"allow_uncalibrated": True}], risk, calibrated=False)
    yield Case(
        "rule/uncalibrated/opted-in", ("rule.uncalibrated",), opted, partial(_kept, ["allow"])
    )
    plain = partial(_after_control, _BANDS, _BANDS, risk, calibrated=False)
    yield Case("rule/uncalibrated/refused", ("rule.uncalibrated",), plain, refused)
    swapped = partial(_after_control, _BANDS, _BANDS | {"ask_at": 2.5, "deny_at": 1.5}, risk)
    yield Case("rule/edges/boundaries-swapped", ("rule.edges",), swapped, refused, ("rules.bands",))
    twins = partial(_after_control, _ONE, _ONE, _SHARES, ask="tool", twice="mail")
    needs = ("rules.one", "rules.choice-over")
    yield Case("rule/edges/two-items-one-name", ("rule.edges",), twins, refused, needs)


def rule_case(name: str, rule: Rule, values: Values) -> AnyCase:
    """A rule on given numbers. If the result turns on a tie or a boundary, it is an edge case."""
    own = _REQUIREMENTS[rule["kind"]]
    limits = [rule.get(key) for key in ("threshold", "ask_at", "deny_at")]
    kept = _expected(rule, values)
    shares = list(values.values())
    tied = rule["kind"] != "bands" and any(shares.count(values[name]) > 1 for name in kept)
    on_edge = any(value in limits for value in shares) or (tied and rule["kind"] != "one")
    capability = "rules." + own.removeprefix("rule.")
    requirement = "rule.edges" if on_edge else own
    return Case(
        name, (requirement,), partial(_judge, [rule], values), partial(_kept, kept), (capability,)
    )


def _expected(rule: Rule, values: Values) -> list[str]:
    if rule["kind"] == "bands":
        worst = max(values.values())
        return [
            "deny" if worst >= rule["deny_at"] else "ask" if worst >= rule["ask_at"] else "allow"
        ]
    if rule["kind"] == "one":
        return [max(values, key=values.__getitem__)]
    ranked = sorted(values, key=lambda name: (-values[name], name))
    if rule["kind"] == "top_k":
        return ranked[: rule["k"]]
    return [name for name in ranked if values[name] >= rule["threshold"]]


async def _judge(
    rules: list[Rule],
    values: Values,
    lab: Lab,
    *,
    ask: str | None = None,
    calibrated: bool = True,
    twice: str | None = None,
    on: list[str] | None = None,
) -> Step:
    """`ask` is "nouls", a kind of item to choose over, or None for the rule's natural questions."""

    def each(key: str, question: dict[str, Any], _state: Any) -> Any:
        if question["type"] != "choice":
            return valued(question, values.get(key, 0))
        offered = list(question["criteria"])
        answer = weighted(question, [values.get(name, 0) + 1e-9 for name in offered])
        # Against key order, or a stable sort of the reply would break ties rightly by accident.
        answer["probabilities"] = dict(sorted(answer["probabilities"].items(), reverse=True))
        # Among equals the chosen one is the first that the case lists, in whatever order sent.
        leader = max(
            (name for name in values if name in offered), key=values.__getitem__, default=None
        )
        return answer | {"choice": leader or answer["choice"]}

    def whole(said: dict[str, Any]) -> dict[str, Any]:
        return lab.decision(said) | ({} if calibrated else {"calibrated": False})

    items: list[dict[str, str]] = []
    if ask == "nouls" or rules[0]["kind"] == "bands":
        questions = {key: noul("Is it so?") if ask else score(4) for key in values}
    else:
        options = {name: f"Good for {name}." for name in values}
        questions = {"pick": {"type": "choice", "instructions": "Which?", "criteria": options}}
        names = [*values, *filter(None, [twice])] if ask else []
        items = [{"kind": str(ask), "name": name, "description": options[name]} for name in names]
    asked = {"choice_over": "Which?"} if items else {"questions": encode(questions, scramble=True)}
    state = {"task": f"Find {lab.fresh}", "private": f"hidden-{lab.fresh}", "user": "u"}
    step = lab.stage(Mock(answering(whole, each)))
    step.given = {"rules": rules, "values": values}
    judges = [{"rule": rule} | asked | ({"on": on} if on else {}) for rule in rules]
    classifier = lab.classifier(step)
    return await lab.send(
        step, "judge", classifier=classifier, state=encode(state), items=items, judges=judges
    )


async def _after_control(valid: Rule, rule: Rule, values: Values, lab: Lab, **scene: Any) -> Step:
    control = await _judge([valid], values, lab, ask=scene.get("ask"))
    lab.expect(bool(control.requests and control.got("kept")), "a valid judge gives a Verdict")
    return await _judge([rule], values, lab, **scene)


async def _looks_at_part(lab: Lab) -> Step:
    return await _judge([_ONE], _SHARES, lab, on=["task", "user"])


def _asked(step: Step) -> list[dict[str, Any]]:
    """The options of each choice that reached the backend."""
    if not step.requests:
        raise Inconclusive("the judge did not ask the classifier")
    questions = (q for request in step.requests for q in questions_of(request).values())
    return [question["criteria"] for question in questions if question["type"] == "choice"]


def _kept(expected: list[str], step: Step) -> Findings:
    if not step.requests:
        yield Breach("the judge did not ask the classifier")
    elif step.got("kept") != expected:
        yield Breach("the rule kept the wrong thing", f"expected {expected}")


def _only_that(step: Step) -> Findings:
    _asked(step)
    if any(b"hidden-" in request.body for request in step.requests):
        yield Breach("state that `on` leaves out reached the backend")
    elif step.requests[0].member("state") != {"task": f"Find {step.fresh}", "user": "u"}:
        yield Breach("the state is not what `on` returned")


def _offers(step: Step) -> Findings:
    expected = [{name: f"Good for {name}." for name in _SHARES}]
    if not step.requests or _asked(step) != expected:
        yield Breach("the options are not the items' names and descriptions")


def _verdict(calibrated: bool, step: Step) -> Findings:
    _asked(step)
    expected = {"evidence": _SHARES, "model": f"jev-{step.fresh}", "calibrated": calibrated}
    if not isinstance(step.got("kept"), list):
        yield Breach("the Verdict has no kept")
    elif place := difference(expected, {name: step.got(name) for name in expected}):
        yield Breach("the Verdict does not carry its Decision's facts", place)


def _narrows(step: Step) -> Findings:
    offered = _asked(step)
    ranked = _expected(_top(4), _SHARES)
    expected = [{name: f"Good for {name}." for name in ranked[:count]} for count in (4, 3, 2)]
    if offered != expected:
        yield Breach("a judge was not offered exactly what the last one kept")
    elif step.got("kept") != ranked[:1]:
        yield Breach("the tree's Verdict is not the last judge's")


def _ends(step: Step) -> Findings:
    if any(_asked(step)[1:]) or step.got("kept"):
        yield Breach("a judge kept nothing, and the next was offered items all the same")
    elif step.error is not None and not step.refused:
        yield Breach("a stray exception, not the SDK's own error")


def _warned(should: bool, step: Step) -> Findings:
    if step.value is None:
        yield Breach("a boundary's clearance stopped the judge, and should at most warn")
        return
    _asked(step)
    if bool(step.events_of("warning")) != should:
        yield Breach("no warning for a near boundary" if should else "a warning with no cause")
