"""One case on one port: play its scenario, let the monitors watch, and write its results."""

import traceback
from dataclasses import dataclass, field, replace

import msgspec

from jevparity.cases.framework.case import Case
from jevparity.cases.framework.endings import Breach, Inconclusive, Unrepresentable
from jevparity.cases.framework.evidence import evidence_of
from jevparity.cases.framework.fresh import token_count
from jevparity.cases.framework.scenario import Charge, Scenario
from jevparity.cases.framework.traced_mock import TracedMock
from jevparity.cases.monitors import watch
from jevparity.catalogue import REQUIREMENTS, TRAITS
from jevparity.ports.process import AdapterFault
from jevparity.protocol import Hello
from jevparity.results import Outcome, Result
from jevparity.running.lease import Lease
from jevparity.running.session import Session

Evidence = tuple[tuple[str, str], ...]
CASES_WITH_EVIDENCE = 2000
"""For one cause. More would only cost memory, and a rerun of any one case gives its own."""


@dataclass(slots=True)
class Judged:
    results: list[Result]
    digest: str | None = None
    """Of the bytes that it sent, if the port claims that they are canonical."""
    spellings: dict[str, str] = field(default_factory=dict)
    observations: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class _Ending:
    """What becomes of the requirements that a case names, and finds no breach of."""

    outcome: Outcome = "pass"
    cause: str = ""
    evidence: Evidence = ()
    crashed: bool = False


def result(
    case: Case, requirement: str, outcome: Outcome, cause: str = "", evidence: Evidence = ()
) -> Result:
    level = REQUIREMENTS[requirement].level
    return Result(case.name, requirement, level, outcome, cause, evidence, since=case.since)


def fault_evidence(session: Session, fault: AdapterFault) -> Evidence:
    said = {"Detail": session.clean(fault.detail), "stderr": session.clean(fault.stderr, tail=True)}
    return tuple((label, text) for label, text in said.items() if text)


async def judge_case(session: Session, case: Case) -> Judged:
    """A result for each of the case's requirements, and for any other that it saw broken."""
    assert session.hello is not None
    features = session.hello.features
    results = {
        name: result(case, name, "unclaimed", _why_unclaimed(session.hello, lack))
        for name in case.requirements
        if (lack := case.lacking(name, features))
    }
    claimed = [name for name in case.requirements if name not in results]
    if not claimed:
        return Judged(list(results.values()))

    scenario, ending = await _play(session, case, claimed)
    # An adapter may die for reasons of its own, so a crash is blamed only if it repeats.
    if ending.crashed and not (await _play(session, case, claimed))[1].crashed:
        scenario.charges.clear()
    for name, charge in _first_charges(case, scenario.charges).items():
        if case.lacking(name, features) is None:
            results[name] = _failure(session, case, name, charge, ending)
    for name in claimed:
        if name not in results:
            evidence = _evidence(session, ending.cause, scenario.in_use, ending)
            results[name] = result(case, name, ending.outcome, ending.cause, evidence)
    in_order = [results.pop(name) for name in case.requirements]
    digest = None if in_order[0].outcome == "unclaimed" else scenario.digest
    return Judged([*in_order, *results.values()], digest, scenario.spellings, scenario.observations)


def _why_unclaimed(hello: Hello, lack: str) -> str:
    return f"the runtime lacks {lack}: {hello.lacks[lack]}" if lack in TRAITS else f"needs {lack}"


async def _play(session: Session, case: Case, claimed: list[str]) -> tuple[Scenario, _Ending]:
    assert session.hello is not None
    lease = Lease(session, case.name, sleeps=case.waits > 0)
    scenario = Scenario(
        case.name, session.seed, session.hello, case.setting, lease, session.controls
    )
    try:
        ending = await _play_to_its_end(session, case, scenario, claimed)
        scenario.charges += watch(scenario, scenario.mocks)
    except Exception:  # A port can send what no check foresaw, and the run must go on.
        details = (("Traceback", session.clean(traceback.format_exc(), tail=True)),)
        ending = _Ending("error", "a bug in jevparity, not in the port: please report it", details)
    finally:
        lease.release()
        for mock in scenario.mocks:
            mock.close()
    return scenario, ending


async def _play_to_its_end(
    session: Session, case: Case, scenario: Scenario, claimed: list[str]
) -> _Ending:
    try:
        await case.play(scenario)
    except Breach as breach:
        for name in [breach.requirement] if breach.requirement else claimed:
            scenario.charge(replace(breach, requirement=name))
    except Inconclusive as reason:
        return _Ending("error", str(reason))
    except Unrepresentable:
        if case.awkward is None:
            return _Ending("error", "the adapter declined an input that is not awkward")
        return _Ending("unclaimed", f"the SDK cannot be given {case.awkward}")
    except AdapterFault as fault:
        is_blamed = scenario.control_passed and fault.kind != "protocol"
        if is_blamed:
            scenario.charge(Breach(f"after its control passed, {fault.cause}", "", claimed[0]))
        crashed = is_blamed and fault.kind == "crash"
        return _Ending("error", fault.cause, fault_evidence(session, fault), crashed)
    if any(mock.flooded for mock in scenario.mocks):
        return _Ending("error", "the port sent more requests than the kit records for one case")
    return _Ending()


def _first_charges(case: Case, charges: list[Charge]) -> dict[str, Charge]:
    """For each requirement, the breach that the earliest suite finds, and of those the first."""
    first: dict[str, Charge] = {}
    for charge in sorted(charges, key=lambda charge: max(case.since, charge.breach.since)):
        first.setdefault(charge.breach.requirement or case.requirements[0], charge)
    return first


def _failure(session: Session, case: Case, name: str, charge: Charge, ending: _Ending) -> Result:
    breach = charge.breach
    evidence = _evidence(session, breach.cause, charge.mock, ending)
    if breach.detail:
        evidence = (("Detail", _cleaned(session, breach.detail)), *evidence)
    failure = result(case, name, "fail", breach.cause, evidence)
    failure.since = max(case.since, breach.since, REQUIREMENTS[name].since)
    failure.incidental = name not in case.requirements
    if breach.diff is not None:
        texts = ("path", "before", "expected", "seen")
        redacted = {name: session.redact(getattr(breach.diff, name)) for name in texts}
        failure.diff = msgspec.structs.replace(breach.diff, **redacted)
    return failure


def _evidence(session: Session, cause: str, mock: TracedMock | None, ending: _Ending) -> Evidence:
    if not cause:
        return ()
    session.causes[cause] += 1
    if session.causes[cause] > CASES_WITH_EVIDENCE:
        return ()
    seen = evidence_of(mock) if mock else []
    return (*((label, _cleaned(session, text)) for label, text in seen), *ending.evidence)


def _cleaned(session: Session, text: str) -> str:
    return session.clean(text.replace(str(token_count(session.seed)), "<count>"))
