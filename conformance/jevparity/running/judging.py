"""One case on one port: steps, transcript, check, results."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from jevparity.cases.framework.case import AnyCase, Breach
from jevparity.cases.framework.lab import Lab
from jevparity.cases.framework.step import Inconclusive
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
    results: list[Result] = field(default_factory=list)
    digest: str | None = None
    spellings: dict[str, str] | None = None


def result(
    case: AnyCase, requirement: str, outcome: Outcome, cause: str = "", evidence: Evidence = ()
) -> Result:
    level = REQUIREMENTS[requirement].level
    return Result(case.name, requirement, level, outcome, cause, evidence, since=case.since)


def fault_evidence(session: Session, fault: AdapterFault) -> Evidence:
    said = {"Detail": session.clean(fault.detail), "stderr": session.clean(fault.stderr, tail=True)}
    return tuple((label, text) for label, text in said.items() if text)


async def judge_case(session: Session, features: frozenset[str], case: AnyCase) -> Judged:
    """A result for each of the case's requirements, and for any other that it saw broken."""
    assert session.hello is not None
    lacking = {name: case.lacking(name, features) for name in case.requirements}
    claimed = [name for name, lack in lacking.items() if lack is None]
    judged = Judged()
    found: dict[str, Result] = {}
    if claimed:
        found, crashed = await _attempt(session, features, case, claimed, judged)
        # An adapter may die for reasons of its own, so a crash is blamed only if it repeats.
        if crashed and not (await _attempt(session, features, case, claimed, Judged()))[1]:
            found = {name: replace(seen, outcome="error") for name, seen in found.items()}
    for name, lack in lacking.items():
        unclaimed = result(case, name, "unclaimed", _why(session.hello, lack)) if lack else None
        judged.results.append(unclaimed or found.pop(name))
    judged.results += found.values()
    return judged


def _why(hello: Hello, lack: str) -> str:
    return f"the runtime lacks {lack}: {hello.lacks[lack]}" if lack in TRAITS else f"needs {lack}"


async def _attempt(
    session: Session, features: frozenset[str], case: AnyCase, claimed: list[str], judged: Judged
) -> tuple[dict[str, Result], bool]:
    assert session.hello is not None
    lease = Lease(session, case.name)
    lab = Lab(case.name, session.seed, session.hello, lease, session.controls)
    breaches: dict[str, Breach] = {}
    doubt, crashed = "", False
    extra: Evidence = ()
    try:
        for finding in case.check(await case.perform(lab)):
            if isinstance(finding, Breach):
                breaches.setdefault(finding.requirement or case.requirements[0], finding)
            else:
                judged.digest, judged.spellings = finding.digest, finding.spellings
    except Inconclusive as reason:
        doubt = str(reason)
    except AdapterFault as fault:
        doubt, extra = fault.cause, fault_evidence(session, fault)
        if lab.controlled and fault.kind != "protocol":
            breaches[claimed[0]] = Breach(f"after its control passed, {fault.cause}")
            crashed = fault.kind == "crash"
    except Exception as error:  # A port can send what no check foresaw, and the run must go on.
        doubt = f"the kit could not judge what the port did ({type(error).__name__})"
        extra = (("Detail", session.clean(str(error))),)
    finally:
        lease.release()
    if not breaches and not doubt:
        return {name: result(case, name, "pass") for name in claimed}, False

    def clean(text: str) -> str:
        return session.clean(text.replace(str(lab.tokens), "<count>"))

    causes = {breach.cause for breach in breaches.values()} | ({doubt} if doubt else set())
    session.causes.update(causes)
    evidence: Evidence = ()
    if min(session.causes[cause] for cause in causes) <= CASES_WITH_EVIDENCE:
        story = lab.steps[-1].evidence() if lab.steps else []
        evidence = (*((label, clean(text)) for label, text in story), *extra)
    outcome: Outcome = "error" if doubt else "pass"
    found = {n: result(case, n, outcome, clean(doubt), evidence if doubt else ()) for n in claimed}
    for name, breach in breaches.items():
        if case.lacking(name, features) is None:
            detail = (("Detail", clean(breach.detail)),) if breach.detail else ()
            found[name] = result(case, name, "fail", breach.cause, (*detail, *evidence))
            found[name].incidental = name not in case.requirements
            if diff := breach.diff:
                found[name].diff = replace(diff, seen=session.redact(diff.seen))
    return found, crashed
