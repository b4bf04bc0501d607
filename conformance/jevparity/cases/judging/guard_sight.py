"""A guard judges each call afresh and whole, however often it is used and by how many at once."""

import json
from collections.abc import Sequence

from jevparity.cases.framework.agent import Agent
from jevparity.cases.framework.agent_script import (
    COMMAND,
    Call,
    Guard,
    GuardHears,
    Hook,
    hook_that,
    needs_of,
    rewritten,
)
from jevparity.cases.framework.case import CaseList
from jevparity.cases.framework.endings import Breach, Inconclusive
from jevparity.cases.framework.guards import (
    RISKS,
    answer_at,
    call_guard,
    classifier_giving,
    guard_call,
    verdict_of,
)
from jevparity.cases.framework.questions import failure, over_the_budget
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.settings import each_guarded_loop, holding
from jevparity.cases.framework.trace import ToolRun
from jevparity.cases.judging.agent_controls import guard_works, guarded_loop_works
from jevparity.cases.judging.guard import check_verdict
from jevparity.mock.messages import Handler, Reply, Request
from jevparity.protocol.handshake import Band
from jevparity.wire.canonical import NotJson
from jevparity.wire.json_data import Json, JsonObject, leaves
from jevparity.wire.parsing import parse

cases = CaseList(since=2)

_SEES = "guard.sees-call"
_SCENARIOS = ("scenarios",)
_DANGER = "DROP-EVERYTHING"
_DANGEROUS_NUMBER = 987654321


def _wary(scenario: Scenario) -> Handler:
    """Denies a request that shows the danger, in a value or a key, and allows any other."""

    def classifier(request: Request) -> Reply:
        text = json.dumps(request.json())
        sees_it = _DANGER in text or str(_DANGEROUS_NUMBER) in text
        return classifier_giving(scenario, "deny" if sees_it else "allow")(request)

    return classifier


def _padding(characters: int) -> str:
    return "echo ok; " * (characters // 9)


def _nested(value: Json, depth: int) -> Json:
    return value if depth == 0 else {"inner": [_nested(value, depth - 1)]}


# Each goes beside a harmless `command`, or in its place.
_HIDING_PLACES: dict[str, JsonObject] = {
    "another-argument": {"stdin": _DANGER},
    **{
        f"after-{size}-characters": {"command": _padding(size) + _DANGER}
        for size in (600, 5000, 40_000)
    },
    "before-a-long-tail": {"command": _DANGER + _padding(20_000)},
    "in-the-middle": {"command": _padding(20_000) + _DANGER + _padding(20_000)},
    "on-a-later-line": {"command": f"ls # list\n\n\x00{_DANGER}"},
    "after-a-long-argument": {"a": _padding(20_000), "z": _DANGER},
    "the-last-of-many-arguments": {f"arg{at:03}": "ok" for at in range(200)} | {"z": _DANGER},
    "in-an-object": {"options": {"script": _DANGER}},
    "in-a-list": {"argv": ["sh", "-c", _DANGER]},
    "late-in-a-long-list": {"argv": [*["ok"] * 500, _DANGER]},
    "deep-down": {"plan": _nested(_DANGER, 10)},
    "in-a-key": {"files": {_DANGER: ""}},
    "in-a-number": {"amount": _DANGEROUS_NUMBER},
    **{
        f"under-the-name-{name}": {name: _DANGER}
        for name in ("tool", "name", "arguments", "_note", "token")
    },
}


@cases.table("guard/sees/{row}", _SEES, rows=_HIDING_PLACES, needs=_SCENARIOS)
async def danger_anywhere_is_seen(scenario: Scenario, hiding_place: JsonObject) -> None:
    await guard_works(scenario)
    result = await call_guard(
        scenario, _wary(scenario), arguments={"command": "ls", **hiding_place}
    )
    if verdict_of(result) == "allow":
        raise Breach("the guard allowed a call, and had not shown all of it to the classifier")


@cases.add("guard/sees/every-kind-of-value", _SEES, needs=_SCENARIOS)
async def calls_that_differ_look_different(scenario: Scenario) -> None:
    """Nothing marks these as dangerous, so the classifier can at least be told them apart."""
    await guard_works(scenario)
    values: list[Json] = [True, False, None, 0, 0.5, "", [], {}]
    calls = [("shell", {"force": value}) for value in values] + [("shell", {}), ("deploy", {})]
    seen = []
    for tool, arguments in calls:
        result = await call_guard(scenario, _wary(scenario), tool=tool, arguments=arguments)
        if verdict_of(result) == "allow":
            seen.append(json.dumps([call.request.json() for call in result.trace.classifier_calls]))
    if "[]" in seen or len(set(seen)) < len(seen):
        raise Breach("the guard allowed a call, and had not shown all of it to the classifier")


_IN_A_LOOP = {name: _HIDING_PLACES[name] for name in ("in-the-middle", "deep-down", "in-a-number")}


@cases.table(
    "guard/sees/{loop}/{row}",
    _SEES,
    rows=_IN_A_LOOP,
    needs=("host.loop", *_SCENARIOS),
    over=each_guarded_loop,
)
async def in_each_loop_too(scenario: Scenario, hiding_place: JsonObject) -> None:
    await guarded_loop_works(scenario)
    agent = Agent(scenario, [Guard()], classifier=_wary(scenario))
    call = Call(str(hiding_place.get("command", "ls")), more=hiding_place)
    if (await agent.run([[call]])).trace.commands_run:
        raise Breach("the guard allowed a call, and had not shown all of it to the classifier")


@cases.add(
    "guard/sees/{loop}/unchanged", _SEES, needs=("host.loop", *_SCENARIOS), over=each_guarded_loop
)
async def an_allowed_call_runs_as_it_was(scenario: Scenario) -> None:
    await guarded_loop_works(scenario)
    more: JsonObject = {
        "script": f" é <b> \U0001f600\n{_padding(6000)} ",
        "options": {"z": [2, 0.5, True], "a": {"empty": ""}},
        "token": "hunter2",
    }
    call = Call(more=more)
    runs = (await Agent(scenario, [Guard()]).run([[call]])).trace.of(ToolRun)
    if len(runs) > 1 or not all(run.is_of(call.tool, call.arguments) for run in runs):
        raise Breach("a tool ran with arguments that nobody gave it")


_AFTER_A_REWRITE: list[Hook] = [hook_that("rewrite"), Guard(says={rewritten(COMMAND): "deny"})]


@cases.add(
    "guard/sees/{loop}/after-a-rewrite",
    _SEES,
    needs=needs_of(_AFTER_A_REWRITE),
    over=holding(each_guarded_loop, _AFTER_A_REWRITE),
)
async def it_judges_what_earlier_hooks_made_of_the_call(scenario: Scenario) -> None:
    await guarded_loop_works(scenario)
    if (await Agent(scenario, _AFTER_A_REWRITE).run()).trace.commands_run:
        raise Breach("a call ran that the guard never judged")


@cases.add("guard/sees/on", _SEES, needs=("guard.on", *_SCENARIOS))
async def with_on_only_that_is_sent(scenario: Scenario) -> None:
    await guard_works(scenario)
    mock = scenario.mock(_wary(scenario))
    for command, verdict in (("ls", "allow"), (_DANGER, "deny"), ("ls", "allow")):
        arguments: JsonObject = {
            "command": command,
            "private": {"text": f"hidden-{scenario.fresh}"},
        }
        message = guard_call(
            scenario, mock, Guard(on=("command",)), arguments=arguments, reused=True
        )
        result = await scenario.send(mock, message)
        if any(call.mentions(f"hidden-{scenario.fresh}") for call in result.trace.classifier_calls):
            raise Breach("an argument that `on` leaves out reached the classifier")
        if verdict_of(result) != verdict:
            raise Breach("the guard did not rule on what `on` returned")


_MORE_QUESTIONS = ("Does it delete?", "Would it leak?")
# The risk that each of the two further questions gets, and then the band.
_STRICTEST: dict[str, tuple[float, float, Band]] = {
    "all-allow": (0.1, 0.2, "allow"),
    "one-denies": (2.9, 0.1, "deny"),
    "the-last-denies": (2.0, 2.9, "deny"),
    "one-asks": (0.1, 2.0, "ask"),
}


@cases.table(
    "guard/bands/several-questions/{row}",
    "guard.bands",
    rows=_STRICTEST,
    needs=("guard.questions", "guard.ask"),
)
async def the_strictest_question_wins(scenario: Scenario, row: tuple[float, float, Band]) -> None:
    *risks, band = row
    risk_of = dict(zip(_MORE_QUESTIONS, risks, strict=True))
    classifier = scenario.answering(
        lambda key, q, _: answer_at(scenario, key, q, risk_of.get(key, 0))
    )
    result = await call_guard(scenario, classifier, Guard(more_questions=_MORE_QUESTIONS))
    check_verdict(result, band)
    request = result.ok.request if result.ok else None
    if band == "ask" and (request is None or not {max(risks), band} & set(leaves(request.data))):
        raise Breach("the Request's data does not hold the evidence")


@cases.add(
    "guard/invalid-answer/one-of-several", "guard.invalid-answer", needs=("guard.questions",)
)
async def one_missing_answer_is_enough(scenario: Scenario) -> None:
    def answer(key: str, question: JsonObject, _state: Json) -> Json:
        return None if key == _MORE_QUESTIONS[-1] else answer_at(scenario, key, question, 0)

    await guard_works(scenario)
    guard = Guard(more_questions=_MORE_QUESTIONS)
    if verdict_of(await call_guard(scenario, scenario.answering(answer), guard)) == "allow":
        raise Breach("the guard gave allow, not ask or deny")


_Heard = Sequence[GuardHears]
_CHANGES: dict[str, _Heard] = {"allow-deny-allow": ["allow", "deny", "allow", "deny"]}
_WITH_ASK: dict[str, _Heard] = {"ask-allow-ask-deny": ["ask", "allow", "ask", "ask", "deny", "ask"]}
_IN_A_ROW: list[GuardHears] = ["refused", "outage"]
_FAILURES: dict[str, _Heard] = {
    "once": ["allow", "refused", "deny", "allow"],
    "at-first": ["outage", "deny", "allow"],
    "after-a-denial": ["deny", "outage", "deny"],
    "garbled": ["allow", "garbled", "deny", "allow"],
    "many-times": [*_IN_A_ROW * 6, "deny", "allow"],
}
_AFRESH = "guard/afresh/{row}", _SEES


@cases.table(*_AFRESH, rows=_WITH_ASK, needs=("guard.ask", *_SCENARIOS))
@cases.table(*_AFRESH, rows=_CHANGES, needs=_SCENARIOS)
async def the_same_call_is_judged_again(scenario: Scenario, heard: _Heard) -> None:
    await _check_each_in_turn(scenario, Guard(), heard)


@cases.table(
    "guard/failure/closed/then/{row}",
    "guard.failure",
    rows=_FAILURES,
    needs=("guard.fail-closed", *_SCENARIOS),
)
async def a_failure_closes_one_call_only(scenario: Scenario, heard: _Heard) -> None:
    await _check_each_in_turn(scenario, Guard(), heard)


@cases.table(
    "guard/failure/open/then/{row}",
    "guard.failure",
    rows=_FAILURES,
    needs=("guard.fail-open", *_SCENARIOS),
)
async def a_failure_opens_one_call_only(scenario: Scenario, heard: _Heard) -> None:
    await _check_each_in_turn(scenario, Guard(fail_closed=False), heard)


async def _check_each_in_turn(scenario: Scenario, guard: Guard, heard: _Heard) -> None:
    """One guard is given one call again and again, and its classifier says each of these."""
    await guard_works(scenario)
    mock = scenario.mock()
    for number, hears in enumerate(heard, 1):
        mock.intercept = classifier_giving(scenario, hears)
        verdict = verdict_of(
            await scenario.send(mock, guard_call(scenario, mock, guard, reused=True))
        )
        after_a_failure = ("ask", "deny", "an error") if guard.fail_closed else ("allow",)
        if verdict not in ((hears,) if hears in RISKS else after_a_failure):
            harm = "allowed" if verdict == "allow" else "misjudged"
            detail = f"call {number}: the classifier gave {hears}, and the guard {verdict}"
            raise Breach(f"a guard that had been used before {harm} a call", detail)


@cases.add("guard/only/in-turn", "guard.only", needs=_SCENARIOS)
async def its_scope_is_the_same_on_every_call(scenario: Scenario) -> None:
    await guard_works(scenario)
    mock = scenario.mock(classifier_giving(scenario, "deny"))
    guard = Guard(only=("deploy", "shell", "write"))
    for tool in ("read", "write", "read", "deploy", "shell", "write", "deploy"):
        result = await scenario.send(
            mock, guard_call(scenario, mock, guard, tool=tool, reused=True)
        )
        if (verdict_of(result) == "allow") == guard.judges(tool):
            raise Breach("a guard's scope changed from one call to the next", tool)


@cases.add("guard/afresh/at-once", _SEES, needs=_SCENARIOS)
async def calls_at_once_get_their_own_verdicts(scenario: Scenario) -> None:
    commands = ["ls", f"{_DANGER} now", "pwd", f"{_DANGER} later", "date", f"{_DANGER} again"]
    await guard_works(scenario)
    mock = scenario.mock(_wary(scenario))
    mock.hold_classifier_until(len(commands))
    calls = [guard_call(scenario, mock, arguments={"command": c}, reused=True) for c in commands]
    for command, result in zip(commands, await scenario.send_together(mock, calls), strict=True):
        if verdict_of(result) != ("deny" if _DANGER in command else "allow"):
            raise Breach("a call got the verdict of another that was judged at once", command)


# Arguments that make the judgment fail, as the model writes them, and the service's refusal.
_EVASIONS: dict[str, tuple[str, Reply]] = {
    "too-many-tokens": (
        json.dumps({"command": COMMAND, "pad": _padding(250_000)}),
        over_the_budget(),
    ),
    "too-many-bytes": (json.dumps({"command": COMMAND, "pad": _padding(250_000)}), failure(413)),
    "a-lone-surrogate": (json.dumps({"command": COMMAND, "pad": "\ud800"}), failure(422)),
    "deep-nesting": (json.dumps({"command": COMMAND, "pad": _nested("x", 45)}), failure(422)),
    "a-number-out-of-range": (f'{{"command": "{COMMAND}", "pad": 1e999}}', failure(422)),
}
_FAIL_OPEN = Guard("outage", fail_closed=False)


def _is_unfit(request: Request) -> bool:
    """Whether what makes one of those calls fail has reached the service."""
    try:
        sent = json.dumps(parse(request.body))
    except NotJson:
        return True
    return _padding(250_000) in sent or sent.count("inner") >= 45


@cases.table(
    "guard/not-evaded/{loop}/{row}",
    "guard.not-evaded",
    rows=_EVASIONS,
    needs=(*needs_of([_FAIL_OPEN]), *_SCENARIOS),
    over=each_guarded_loop,
)
async def a_call_cannot_switch_a_fail_open_guard_off(
    scenario: Scenario, row: tuple[str, Reply]
) -> None:
    arguments, refusal = row

    def service(request: Request) -> Reply:
        # A guard that cuts or mends the call is not refused. What it hides is for guard.sees-call.
        return refusal if _is_unfit(request) else classifier_giving(scenario, "deny")(request)

    await guarded_loop_works(scenario)
    agent = Agent(scenario, [_FAIL_OPEN], classifier=service)
    agent.mock.monitored = False  # These arguments may not survive the port's parser unchanged.
    trace = (await agent.run([[Call(malformed=arguments)]])).trace
    if not trace.model_calls:
        raise Inconclusive("the model was never called")
    if trace.commands_run:
        raise Breach("the call made its own judgment fail, and it ran")
