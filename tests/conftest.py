import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support import Run

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail a test that would be skipped.")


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
        patch.setenv("PIP_NO_INDEX", "1")
        patch.setenv("npm_config_offline", "true")
        yield


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """One whole run of the reference."""
    return Run(tmp_path_factory.mktemp("reference"))
