"""A run from start to finish: the cases, the decision and the reports."""

from pathlib import Path

from jevparity.gating.policy import Policy, decide
from jevparity.reports.output import write_all
from jevparity.reports.view import View, view_of
from jevparity.results import Report
from jevparity.running import runner
from jevparity.running.withdrawal import withdraw


def publish(report: Report, policy: Policy, out: Path | None) -> View:
    view = view_of(report, decide(report, policy))
    if out is not None:
        write_all(view, out)
    return view


def run_and_publish(
    plan: runner.Plan, policy: Policy, out: Path, progress: runner.Progress = lambda *_: None
) -> View:
    withdraw(out)
    # A killed run leaves this report, which says that it did not finish.
    publish(plan.empty_report(), policy, out)
    return publish(runner.run(plan, progress), policy, out)
