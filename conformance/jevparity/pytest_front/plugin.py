"""The entry point. It loads in every pytest run beside the kit, so it imports next to nothing."""

import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

from jevparity.pytest_front.withdrawal import withdraw_if_a_run

if TYPE_CHECKING:
    from jevparity.mock.pytest_mount import JevServer


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    # No later hook runs if pytest refuses the command line.
    withdraw_if_a_run(pluginmanager)
    add = parser.getgroup("jevparity", "conformance to ADR 0020").addoption
    add(
        "--jevparity",
        action="append",
        nargs="?",
        metavar="PORT",
        help="Run the suite on this port. Repeat it for several. "
        "Default: the port.toml here, or else reference.",
    )
    add("--jevparity-out", default="jevparity-report", metavar="DIR", help="Where reports go.")
    add("--jevparity-fixtures", action="append", default=[], metavar="PATH", help="Your fixtures.")
    add("--jevparity-known", action="append", default=[], metavar="FILE", help="Known failures.")
    add("--jevparity-sdk", metavar="VERSION|PATH", help="Another release, or a working copy.")
    add("--jevparity-python", metavar="PATH", help="The interpreter for a FILE.py.")
    add(
        "--jevparity-profile",
        action="append",
        default=[],
        metavar="NAME",
        help="Hold each port to this profile.",
    )
    add("--jevparity-seed", type=int, metavar="N", help="Seed of the fresh values.")
    add("--jevparity-strict", action="store_true", help="Let SHOULD failures block too.")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("jevparity"):
        from jevparity.pytest_front.suite_plugin import SuitePlugin

        config.pluginmanager.register(SuitePlugin(config), "jevparity-suite")


@pytest.fixture(scope="session")
def _jev_server_for_session() -> Iterator["JevServer"]:
    from jevparity.mock.pytest_mount import JevServer

    with JevServer() as server:
        yield server


@pytest.fixture
def jev_server(_jev_server_for_session: "JevServer") -> Iterator["JevServer"]:
    """A mock Jev server on loopback, fresh for each test."""
    server = _jev_server_for_session
    yield server
    unused = server.unused_answers if server.requests else []
    server.reset()
    if unused:
        message = f"jev_server: an answer was chosen for {unused}, which no request asked"
        warnings.warn(pytest.PytestWarning(message), stacklevel=1)
