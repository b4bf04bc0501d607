"""What was really judged on a port, as against what it claims.

The suite is rebuilt here from the handshake, so that no report vouches for itself.
"""

import re
from collections.abc import Iterator

from jevparity import catalogue
from jevparity.cases.suite import suite
from jevparity.catalogue import CAPABILITIES, REQUIREMENTS, Scope
from jevparity.gating import compositions
from jevparity.protocol import Hello
from jevparity.results import PortReport, Result

DENY_ONLY = "guard.deny-only"


def is_gated(port: PortReport, result: Result) -> bool:
    """What is newer than a port's pinned suite is reported only."""
    if port.pinned_suite is None:
        return True
    return max(result.since, _since(result.requirement)) <= port.pinned_suite


def _since(requirement_id: str) -> int:
    requirement = REQUIREMENTS.get(requirement_id)
    return requirement.since if requirement else 1


class Coverage:
    """A shortfall is a sentence on something that was not judged.

    A case that ended in `error` counts as tried here, since the policy objects to it anyway.
    """

    def __init__(self, port: PortReport, hello: Hello, report_suite: int) -> None:
        self.port, self.hello, self.report_suite = port, hello, report_suite
        self.suite = min(report_suite, port.pinned_suite or report_suite)
        self.features = hello.features
        self._cases = {case.name: case for case in suite(hello)}
        self._tried: set[str] = set()
        self._exercised: set[str] = set()
        self._unclaimed: dict[str, list[Result]] = {}
        for result in port.results:
            if result.incidental or not is_gated(port, result):
                continue
            if result.outcome == "unclaimed":
                self._unclaimed.setdefault(result.requirement, []).append(result)
            else:
                self._tried.add(result.requirement)
                if case := self._cases.get(result.case):
                    self._exercised.update(case.needs)

    def of_scope(self, scope: Scope) -> list[str]:
        """The shortfalls of a profile, or of one of the ADR's checks."""
        if missing := scope.unclaimed(self.features, self.suite):
            return [f"it does not claim {', '.join(missing)}"]
        binding = [
            requirement.id
            for requirement in REQUIREMENTS.values()
            if scope.includes(requirement.id)
            and requirement.level == "MUST"
            and requirement.since <= self.suite
            and (requirement.capability is None or requirement.capability in self.features)
        ]
        found = self._of_requirements(binding)
        resumes = any(composition.resume for composition in self.hello.compositions)
        by_route = scope.includes("pathb.approval-scope") or scope.includes(DENY_ONLY)
        if by_route and resumes and "host.resume" not in self.features:
            found.append("a composition resumes, and it does not claim host.resume")
        return found

    def of_capability(self, name: str) -> list[str]:
        """The shortfalls of a capability that the port claims.

        Requirements that are newer than the capability are left out. An adapter may be older than
        they are, and a policy that passed on it must go on passing.
        """
        capability = CAPABILITIES[name]
        if missing := [other for other in capability.rests_on if other not in self.features]:
            return [f"it does not claim {', '.join(missing)}"]
        own = [
            requirement.id
            for requirement in REQUIREMENTS.values()
            if requirement.capability == name and requirement.since <= capability.since
        ]
        if not own and self.port.is_whole and name not in self._exercised:
            return ["no case that needs it was run"]
        beneath = (text for other in capability.rests_on for text in self.of_capability(other))
        return [*self._of_requirements(own), *beneath]

    def _of_requirements(self, names: list[str]) -> list[str]:
        found = []
        for name in names if self.port.is_whole else ():
            skipped = self._unclaimed.get(name, [])
            if name not in self._tried and not any(map(self._is_beyond_reach, skipped)):
                found.append(
                    f"{name} was not judged" + (f" ({skipped[0].cause})" if skipped else "")
                )
        if DENY_ONLY in names and (narrow := compositions.shortfalls(self.hello)):
            first, *others = narrow.values()
            found.append(first + (f" (and {len(others)} more fall short)" if others else ""))
        return found

    def _is_beyond_reach(self, unclaimed: Result) -> bool:
        """Whether only the runtime, or the adapter's types, kept the case from running."""
        case = self._cases.get(unclaimed.case)
        if case is None or case.lacking(unclaimed.requirement, self.features | {*catalogue.TRAITS}):
            return False
        lacks_a_trait = case.lacking(unclaimed.requirement, self.features) is not None
        return lacks_a_trait or case.awkward is not None

    def false_lacks(self) -> Iterator[str]:
        """Traits that the handshake denies against the evidence, where that kept a case back."""
        refuted = {trait: why for trait in self.hello.lacks if (why := self._refutation(trait))}
        kept_back = {
            case.lacking(result.requirement, self.features)
            for results in (self._unclaimed.values() if refuted else ())
            for result in results
            if (case := self._cases.get(result.case))
            and not case.lacking(result.requirement, self.features | {*refuted})
        }
        for trait, why in refuted.items():
            if trait in kept_back:
                yield f"says that its runtime lacks {trait}, but {why}: take it out of `lacks`"

    def _refutation(self, trait: str) -> str | None:
        location = self.hello.sdk.location or self.port.source.loaded_from or ""
        for runtime in catalogue.RUNTIMES:
            is_named = re.search(runtime.named, self.hello.runtime, re.IGNORECASE)
            if trait in runtime.has and (is_named or location.endswith(runtime.suffixes)):
                return f"{runtime.name} has that"
        return "it ran a case that needs that" if trait in self._exercised else None

    def gap(self) -> str | None:
        """The first thing that is missing from what should be a whole run."""
        results = {(r.case, r.requirement): r for r in self.port.results if not r.incidental}
        for case in self._cases.values():
            for name in case.requirements:
                if max(case.since, _since(name)) > self.report_suite:
                    continue
                result = results.get((case.name, name))
                if result is None:
                    return f"its results lack {name} in {case.name}"
                if result.outcome == "unclaimed" and not self._may_be_unclaimed(result):
                    return f"it claims {name}, and {case.name} was not run"
        total = sum(not result.incidental for result in self.port.results)
        if not len(results) == total == self.port.planned:
            return f"it has {len(results)} of its {self.port.planned} results, or has some twice"
        return None

    def _may_be_unclaimed(self, result: Result) -> bool:
        case = self._cases[result.case]
        if case.lacking(result.requirement, self.features) or case.awkward:
            return True
        # In an earlier suite, the case may have needed more than it does now.
        needed = result.cause.removeprefix("needs ")
        is_earlier = self.report_suite < catalogue.SUITE_VERSION
        return is_earlier and needed in CAPABILITIES and needed not in self.features
