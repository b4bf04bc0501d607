"""`./dev` installs only what its command needs, and only once."""

import os
import subprocess

import pytest

from tests.support import ROOT


@pytest.fixture
def dev(tmp_path):
    """Runs `./dev` on an environment whose programs only say how they were called."""
    (tmp_path / "bin").mkdir()
    for name in ("pip", "python", "jevparity", "pytest", "ruff"):
        (tmp_path / "bin" / name).write_text(f'#!/bin/sh\necho {name} "$@"\n')
        (tmp_path / "bin" / name).chmod(0o755)
    env = os.environ | {"DEV_VENV": str(tmp_path)}
    return lambda *words: subprocess.check_output([ROOT / "dev", *words], env=env, text=True)


@pytest.mark.parametrize(
    ("command", "extras"),
    [("jevparity run", ""), ("test", "[test]"), ("test --slow", "[dev]"), ("ruff check", "[dev]")],
)
def test_a_command_installs_its_own_packages_once(dev, command, extras):
    assert f"--editable {ROOT}{extras}\n" in dev(*command.split())
    assert "install" not in dev(*command.split())


def test_a_larger_install_covers_a_smaller_and_not_the_reverse(dev):
    dev("test")
    assert dev("jevparity", "run") == "jevparity run\n"
    assert "install" in dev("ruff", "check")


def test_ports_are_built_only_for_the_slow_tests(dev):
    assert "jevparity build" not in dev("test")
    assert "jevparity build --all" in dev("test", "--slow")
