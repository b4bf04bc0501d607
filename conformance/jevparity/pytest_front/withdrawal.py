"""Withdraws earlier reports before pytest has a chance to refuse its command line.

It loads in every pytest run beside the kit, so it imports the kit only for a run of the suite.
"""

import argparse
import os
import shlex
from contextlib import suppress

import pytest

_ONLY_ASKING = {"-h", "--help", "-V", "--version", "--co", "--collect-only", "--collectonly"}
_ONLY_ASKING |= {"--fixtures", "--markers"}


def withdraw_if_a_run(plugins: pytest.PytestPluginManager) -> None:
    config = plugins.get_plugin("pytestconfig")
    if not isinstance(config, pytest.Config):
        return
    arguments = _all_arguments(config)
    if "--jevparity" not in (argument.partition("=")[0] for argument in arguments):
        return
    if _ONLY_ASKING.intersection(arguments):
        return
    from jevparity.errors import KitError
    from jevparity.running.withdrawal import withdraw

    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--jevparity-out", nargs="?")
    named = parser.parse_known_args(arguments)[0].jevparity_out
    try:
        withdraw(config.invocation_params.dir / ("jevparity-report" if named is None else named))
    except KitError as error:
        raise pytest.UsageError(str(error)) from None


def _all_arguments(config: pytest.Config) -> list[str]:
    """Those of the configuration file, of the environment and of the command line."""
    added: list[str] = []
    with suppress(ValueError, AttributeError):  # With `-p`, we load before the file is read.
        added += config.getini("addopts")
    with suppress(ValueError):
        added += shlex.split(os.environ.get("PYTEST_ADDOPTS", ""))
    return [*added, *map(str, config.invocation_params.args)]
