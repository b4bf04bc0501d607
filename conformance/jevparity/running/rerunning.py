"""`run --failed`: the cases that an earlier report failed, and the arguments of its run."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from jevparity.catalogue import REQUIREMENTS
from jevparity.errors import KitError, unknown
from jevparity.ports.config import load_port
from jevparity.results import PortReport, Report, Result, load_report
from jevparity.running.runner import Plan
from jevparity.running.selection import Selection


@dataclass(frozen=True, slots=True)
class Failures:
    ports: dict[str, PortReport]
    """Every port of the earlier report."""
    cases: dict[str, list[str]]
    """For each port to rerun, the cases that failed or could not be judged."""
    seed: int

    def specs(self) -> list[str]:
        return [spec for name in self.cases for spec in self.ports[name].rerun[:1]]

    def values_of(self, option: str) -> list[str]:
        """What the failing ports were run with, for an option such as --fixtures."""
        pairs = (self.ports[name].rerun[1:] for name in self.cases)
        given = (zip(words[::2], words[1::2], strict=False) for words in pairs)
        return list(dict.fromkeys(v for port in given for name, v in port if name == option))

    def value_of(self, option: str) -> str | None:
        values = self.values_of(option)
        if len(values) > 1:
            raise KitError(f"--failed: the report's ports differ in {option}; name one port")
        return values[0] if values else None

    def profiles(self) -> tuple[str, ...]:
        """Those that all of the failing ports were held to, as --profile holds them."""
        held = (set(self.ports[name].profiles) for name in self.cases)
        return tuple(set.intersection(*held))

    def narrow(self, plan: Plan) -> None:
        """Leave in the plan only the ports and cases that failed, of those that it selects."""
        plan.ports = [port for port in plan.ports if port.config.name in self.cases]
        chosen = plan.selection

        def keeps(port: str, names: list[str]) -> list[str]:
            # A port that would not start never said which cases it has.
            failed = set(self.cases[port] if self.ports[port].hello else names)
            return [name for name in chosen.keeps(port, names) if name in failed]

        plan.selection = Selection(", ".join(filter(None, ["--failed", chosen.describe])), keeps)

    def left_unjudged(self, rerun: Report, chosen: Selection) -> Iterator[tuple[str, str]]:
        """The port and name of each failed case that is now gone from the suite, or unclaimed."""
        for port in rerun.ports:
            earlier = self.ports[port.name]
            if earlier.hello is None or port.hello is None:
                continue
            unclaimed = {(r.case, r.requirement) for r in port.results if r.outcome == "unclaimed"}
            judged = {result.case for result in port.results if result.outcome != "unclaimed"}
            for failure in filter(_is_unhappy, earlier.results):
                # What a monitor came across leaves no result at all once its claim is dropped.
                known = REQUIREMENTS.get(failure.requirement)
                is_claimed = known is not None and known.capability in (None, *port.hello.features)
                if not is_claimed or (failure.case, failure.requirement) in unclaimed:
                    judged.discard(failure.case)
            names = list(dict.fromkeys(r.case for r in (*earlier.results, *port.results)))
            left = set(chosen.keeps(port.name, names)) - judged
            yield from ((port.name, case) for case in self.cases[port.name] if case in left)


def failures_in(folder: Path, specs: list[str]) -> Failures:
    """Those of the ports named, or else of all."""
    if not (folder / "report.json").exists():
        raise KitError(f"--failed: {folder} has no report.json; run once without --failed")
    report = load_report(folder)
    cases = {
        port.name: list(dict.fromkeys(r.case for r in port.results if _is_unhappy(r)))
        for port in report.ports
    }
    if not any(cases.values()):
        unfinished = "" if report.complete else ", of a run that did not finish,"
        raise KitError(f"--failed: the report in {folder}{unfinished} has no failure to rerun")
    ports = {port.name: port for port in report.ports}
    named = [load_port(spec).config.name for spec in specs]
    for name in named:
        if name not in ports:
            raise KitError(f"--failed: in the last report, {unknown('port', name, ports)}")
    failing = {name: cases[name] for name in named or ports if cases[name]}
    if not failing:
        raise KitError("--failed: in the last report, only other ports failed")
    return Failures(ports, failing, report.seed)


def _is_unhappy(result: Result) -> bool:
    return result.outcome in ("fail", "error")
