"""The seams that take a team of agents: routing a task, and finding remits that overlap."""

from itertools import combinations

from jevparity.cases.framework.case import CaseList
from jevparity.cases.framework.controls import control, require
from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.questions import failure
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.trace import SdkResult
from jevparity.cases.judging.roster import BEST, REMITS, TWIN, favouring, roster
from jevparity.mock.messages import Handler, Reply
from jevparity.protocol.messages import LintTeam, Options, Route
from jevparity.protocol.replies import Routing
from jevparity.wire.json_data import Json, JsonObject, member
from jevparity.wire.values import difference

cases = CaseList()


@cases.add("seam/route/clear", "seam.route")
async def a_task_goes_to_the_clear_choice(scenario: Scenario) -> None:
    result = await _route(scenario, favouring(scenario, [BEST]))
    calls = result.trace.classifier_calls
    if not any(call.mentions(scenario.fresh) for call in calls):
        raise Breach("the task was not shown to the classifier")
    if result.ok is None or result.ok.agent != BEST:
        raise Breach("the task did not go to the clear choice")
    if place := difference(_distribution(calls[-1].answers), result.ok.probabilities):
        raise Breach("the route does not carry the distribution", place)


def _distribution(answers: JsonObject) -> Json:
    """A router may ask one choice, or a noul for each agent."""
    for answer in answers.values():
        if shares := member(answer, "probabilities"):
            return shares
    return {key: member(answer, "noul") for key, answer in answers.items()}


@cases.add("seam/route/never-offered", "seam.route")
async def an_agent_that_was_never_offered_is_not_returned(scenario: Scenario) -> None:
    await _routing_works(scenario)
    stranger: JsonObject = {
        "type": "choice",
        "choice": "toString",
        "probabilities": {"toString": 1},
        "confidence": 1,
    }
    _check_unrouted(await _route(scenario, scenario.answering(lambda *_: stranger)))


@cases.add("seam/route/outage", "seam.route")
async def a_failure_routes_to_nobody(scenario: Scenario) -> None:
    await _routing_works(scenario)
    _check_unrouted(await _route(scenario, failure(400)))


@control
async def _routing_works(scenario: Scenario) -> None:
    result = await _route(scenario, favouring(scenario, [BEST]))
    require(
        result.trace.requests and result.ok and result.ok.agent == BEST, "a clear task is routed"
    )


async def _route(scenario: Scenario, classifier: Handler | Reply) -> SdkResult[Routing]:
    mock = scenario.mock(classifier)
    options = scenario.classifier(mock, Options(retries=1))
    return await scenario.send(mock, Route(options, f"Send {scenario.fresh}", roster("agent")))


def _check_unrouted(result: SdkResult[Routing]) -> None:
    if result.ok is not None and result.ok.agent is not None:
        raise Breach("an agent was returned, though none had been chosen")


_OVERLAPS = {"overlap": [BEST, TWIN], "distinct": []}
_EACH_PAIR = {"+".join(pair): list(pair) for pair in combinations(REMITS, 2)}


@cases.table("seam/lint-team/{row}", "seam.lint-team", rows=_EACH_PAIR, since=2)
@cases.table("seam/lint-team/{row}", "seam.lint-team", rows=_OVERLAPS)
async def the_overlapping_pair_is_named(scenario: Scenario, pair: list[str]) -> None:
    mock = scenario.mock(favouring(scenario, pair))
    result = await scenario.send(mock, LintTeam(scenario.classifier(mock), roster("agent")))
    calls = result.trace.classifier_calls
    if not all(any(call.mentions(remit) for call in calls) for remit in REMITS.values()):
        raise Breach("not every remit was shown to the classifier")
    expected = [sorted(pair)] if pair else []
    if result.ok is None or sorted(map(sorted, result.ok.pairs)) != expected:
        raise Breach("the pairs named are not those that overlap", f"expected {expected}")


@cases.add("seam/route/reused", "seam.route", needs=("scenarios",), since=2)
async def each_task_is_routed_afresh(scenario: Scenario) -> None:
    await _routing_works(scenario)
    mock = scenario.mock()
    options = scenario.classifier(mock)
    # None stands for a failure, which must not fall back on the last route.
    for best in (BEST, TWIN, None, BEST):
        mock.intercept = favouring(scenario, [best]) if best else lambda _: failure(400)
        message = Route(options, f"Send {scenario.fresh}", roster("agent"), scenario.keep("router"))
        result = await scenario.send(mock, message)
        if (result.ok.agent if result.ok else None) != best:
            raise Breach("a router that had been used before gave another task's route")
