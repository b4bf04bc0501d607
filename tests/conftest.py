import os
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

from jevparity.files import PIPES
from tests.support import Run

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="Run the slow tests too.")
    parser.addoption("--no-skips", action="store_true", help="Fail a test that would be skipped.")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not item.config.getoption("--slow"):
        pytest.skip("slow, or needs more than Python (--slow runs it here)")


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", [])
    if not skipped:
        return
    terminalreporter.section("left to .ci/run")
    left = Counter((report.longrepr[2], report.fspath) for report in skipped)
    for reason in sorted({reason for reason, _ in left}):
        terminalreporter.line(reason)
        for file in sorted(file for why, file in left if why == reason):
            terminalreporter.line(f"{left[reason, file]:6} in {file}")
    terminalreporter.line(".ci/run also builds every port, and runs the linters and mypy.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"skipped, under --no-skips: {report.longrepr}"
    return report


@pytest.fixture(autouse=True, scope="session")
def _loopback_and_fake_keys():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.endswith(("_API_KEY", "_API_TOKEN"))]:
            patch.delenv(name)
        # A one-function port would run in whichever environment the developer has active.
        for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
            patch.delenv(name, raising=False)
        patch.setenv("PIP_NO_INDEX", "1")
        patch.setenv("UV_OFFLINE", "1")
        patch.setenv("CARGO_NET_OFFLINE", "true")
        patch.setenv("CONDA_OFFLINE", "true")
        patch.setenv("npm_config_offline", "true")
        yield


@pytest.fixture(autouse=True, scope="session")
def _pipe_on_the_path():
    """Many tests run the reference's adapter from a port.toml of their own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(PIPES / "python"), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """One whole run of the reference."""
    return Run(tmp_path_factory.mktemp("reference"))
