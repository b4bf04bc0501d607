"""A test for each port and case. The cases run as one batch, and the tests report its results.

Under pytest-xdist the first worker to need the batch runs it, the others read its report, and the
controller writes the files.
"""

import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import pytest
from filelock import FileLock

from jevparity.cases.suite import suite
from jevparity.errors import KitError
from jevparity.gating.policy import Policy
from jevparity.ports.config import default_spec
from jevparity.reports.findings import evidence_of
from jevparity.reports.output import case_status, explained
from jevparity.reports.terminal import summary
from jevparity.reports.text import one_line, visible
from jevparity.reports.view import View
from jevparity.results import Result, load_report, save_report
from jevparity.running import runner
from jevparity.running.publishing import publish, run_and_publish
from jevparity.running.selection import Selection
from jevparity.running.withdrawal import withdraw

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter  # pytest exports it only from 8.4.

_SHARED = "jevparity_shared_folder"


class _XdistNode(Protocol):
    workerinput: dict[str, object]


@contextmanager
def _as_usage_error() -> Iterator[None]:
    try:
        yield
    except (KitError, OSError) as error:
        raise pytest.UsageError(visible(str(error))) from None


class CaseItem(pytest.Item):
    def runtest(self) -> None:
        raise NotImplementedError("SuitePlugin.pytest_runtest_protocol reports these")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class PortCollector(pytest.Collector):
    port: str
    cases: list[str]

    def collect(self) -> Iterator[CaseItem]:
        return (CaseItem.from_parent(self, name=name) for name in self.cases)


class SuitePlugin:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._policy = Policy(strict=config.option.jevparity_strict)
        self._out = config.invocation_params.dir / config.option.jevparity_out
        self._shared: str | None = getattr(config, "workerinput", {}).get(_SHARED)
        self._is_worker = self._shared is not None
        self._collectors: list[PortCollector] = []
        self._view: View | None = None
        self._shown: dict[tuple[str, str], tuple[str, list[Result]]] = {}
        option = config.option
        only_asking = option.help or option.collectonly or option.showfixtures or option.markers
        with _as_usage_error():
            # Usually done already, but not if the options came from an @file.
            if not only_asking and not self._is_worker:
                withdraw(self._out)
            self._plan = runner.make_plan(
                [spec or default_spec() for spec in option.jevparity],
                option.jevparity_fixtures,
                option.jevparity_known,
                option.jevparity_sdk,
                option.jevparity_seed,
                option.jevparity_python,
            )
            self._plan.profiles = runner.profiles_named(option.jevparity_profile)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: _XdistNode) -> None:
        self._shared = self._shared or tempfile.mkdtemp(prefix="jevparity-")
        node.workerinput[_SHARED] = self._shared

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        # With no path given, the folder's own tests are not what the user asked for.
        if self._config.args_source != pytest.Config.ArgsSource.ARGS:
            self._config.args = []

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> None:
        with _as_usage_error():
            handshakes = runner.handshakes(self._plan)
        for port, hello in zip(self._plan.ports, handshakes, strict=True):
            name = port.config.name
            collector = PortCollector.from_parent(session, name=name, nodeid=name)
            collector.port = name
            collector.cases = [case.name for case in suite(hello, self._plan.library.fixtures)]
            self._collectors.append(collector)
            items += collector.collect()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> bool | None:
        """Report a case. It has no fixtures and no output, so set-up and capture are skipped."""
        if not isinstance(item, CaseItem) or not isinstance(item.parent, PortCollector):
            return None
        if self._view is None:
            self._run_batch(item.session)
        missing = ("error", [Result(item.name, "none", "MUST", "error", "the case was not run")])
        status, results = self._shown.get((item.parent.port, item.name), missing)
        hook, location = self._config.hook, (item.parent.port, 0, one_line(item.name))
        report = pytest.TestReport(item.nodeid, location, {}, "passed", None, "call")
        if status in ("failure", "error"):
            report.outcome = "failed"
            report.longrepr = visible(f"{explained(results)}\n{evidence_of(results[0])}")
        elif status != "passed":
            reason = one_line(explained(results[:1]))
            report.outcome, report.longrepr = "skipped", (item.parent.port, 0, reason)
            if status == "tolerated":
                report.wasxfail = reason
        hook.pytest_runtest_logstart(nodeid=item.nodeid, location=location)
        hook.pytest_runtest_logreport(report=report)
        # pytest's own JUnit writer closes a test case on its teardown.
        if self._config.getoption("xmlpath", None):
            ended = pytest.TestReport(item.nodeid, location, {}, "passed", None, "teardown")
            hook.pytest_runtest_logreport(report=ended)
        hook.pytest_runtest_logfinish(nodeid=item.nodeid, location=location)
        return True

    def _run_batch(self, session: pytest.Session) -> None:
        selected = {
            (i.parent.name, i.name) for i in session.items if isinstance(i, CaseItem) and i.parent
        }
        if len(selected) < sum(len(collector.cases) for collector in self._collectors):
            self._plan.selection = Selection(
                "selected by pytest",
                lambda port, names: [n for n in names if (port, n) in selected],
            )
        try:
            # The project's `filterwarnings = error` would turn a library's notice into a result.
            with warnings.catch_warnings(action="default"):
                self._view = self._batch()
        except (KitError, OSError) as error:
            pytest.exit(visible(str(error)), pytest.ExitCode.USAGE_ERROR)
        if not self._view.report.complete:
            raise KeyboardInterrupt
        for port in self._view.ports:
            for case, results in groupby(port.report.results, lambda result: result.case):
                self._shown[port.report.name, case] = case_status(port, list(results))

    def _batch(self) -> View:
        if self._shared is None:
            return run_and_publish(self._plan, self._policy, self._out)
        shared_report = Path(self._shared, "report.json")
        with FileLock(Path(self._shared, "lock")):
            if not shared_report.exists():
                save_report(runner.run(self._plan), shared_report)
        return publish(load_report(shared_report), self._policy, None)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._is_worker:
            return
        if self._shared is not None:
            shared_report = Path(self._shared, "report.json")
            try:
                if shared_report.exists():
                    self._view = publish(load_report(shared_report), self._policy, self._out)
            except KitError as error:
                pytest.exit(visible(str(error)), pytest.ExitCode.USAGE_ERROR)
            finally:
                shutil.rmtree(self._shared)
        # Some objections belong to no case, such as a known failure that now passes.
        if self._view and self._view.ruling.status and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: "TerminalReporter") -> None:
        if self._view is not None:
            terminalreporter.section("jevparity")
            for line in (*summary(self._view), f"Reports: {self._out / 'verdict.md'}"):
                terminalreporter.line(line)
