"""A port gets the Python or Node that it asks for, and one that cannot be built stops no other."""

import os
import sys

import pytest

from jevparity.errors import KitError
from jevparity.ports import runtimes
from jevparity.ports.build import build_folder, expand, port_environment
from jevparity.ports.config import load_port
from tests.support import Run, jevparity, write_port

pytestmark = pytest.mark.usefixtures("own_cache")


def fake_program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(
    ("version", "wanted", "fits"),
    [
        ("3.12.1", "3.12", True),
        ("3.13.0", "3.12", False),
        ("3.13.0", ">=3.12", True),
        ("3.9.18", ">=3.12", False),
        ("3.10.1", "3.1", False),
        ("20.20.2", ">=22", False),
        ("22.1.0", "22", True),
    ],
)
def test_a_version_is_exact_or_a_least_one(version, wanted, fits):
    assert runtimes.satisfies(version, wanted) == fits


def test_a_shim_that_fails_and_an_older_version_are_passed_over(tmp_path, monkeypatch):
    fake_program(tmp_path / "shims/node", "exit 127")
    fake_program(tmp_path / "old/node", 'echo 20.1.0; echo "$0"')
    wanted = fake_program(tmp_path / "new/node", 'echo 99.1.0; echo "$0"')
    folders = (str(tmp_path / name) for name in ("shims", "old", "new"))
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    assert runtimes.find(runtimes.NODE, ">=99") == wanted
    assert runtimes.find(runtimes.NODE, "98") is None
    with pytest.raises(KitError, match="needs Node 98: put it on PATH"):
        runtimes.install_command(runtimes.NODE, "98")


def test_a_missing_version_is_installed_once_and_leads_the_ports_path(tmp_path, monkeypatch):
    node = fake_program(tmp_path / "package/node", 'echo 99.1.0; echo "$0"')
    log = tmp_path / "installs"
    fake_program(
        tmp_path / "bin/micromamba", f'echo "$*" >>{log}; mkdir "$5"; cp -R {node.parent} "$5/bin"'
    )
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    extra = '[node]\nversion = ">=99"'
    ports = [write_port(tmp_path / name, "node", name=name, extra=extra) for name in "ab"]
    assert jevparity("build", *ports).returncode == 0
    [install] = log.read_text().splitlines()
    assert install.endswith("--channel conda-forge nodejs=99")
    first = port_environment(load_port(str(ports[1])))["PATH"].split(os.pathsep)[0]
    assert os.path.samefile(
        f"{first}/node", runtimes.conda_prefix(runtimes.NODE, "99") / "bin/node"
    )


def test_python_names_the_ports_own_environment_only_if_it_has_one(tmp_path):
    plain = load_port(str(write_port(tmp_path / "a", "true")))
    own = load_port(str(write_port(tmp_path / "b", "true", extra="[python]")))
    assert expand(plain, "{python}") == sys.executable
    assert expand(own, "{python}") == f"{build_folder(own)}/venv/bin/python"


@pytest.mark.slow
def test_a_package_that_cannot_be_installed_is_that_ports_error_alone(tmp_path):
    broken = write_port(tmp_path / "a", "true", extra='[python]\npackages = ["./no-such.whl"]')
    run = Run(tmp_path / "out", broken, "reference", "-k", "fixture/")
    first, second = ({r["outcome"] for r in port["results"]} for port in run.report["ports"])
    assert (first, second, run.status) == ({"error"}, {"pass"}, 2)
    assert "no-such.whl" in run.verdict
