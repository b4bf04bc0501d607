"""The two pyproject.toml files declare what the code imports, and agree with each other."""

import ast
import sys
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from jevparity.files import read_toml
from tests.support import ROOT

KIT = read_toml(ROOT / "pyproject.toml")["project"]
LIBRARY = read_toml(ROOT / "reference/pyproject.toml")["project"]
NOT_DEPENDENCIES = {"jevparity", "jevjudge", "_typeshed", *sys.stdlib_module_names}
# Which of each pair is installed depends on the version of Python, or on the platform.
SOMETIMES_ABSENT = {
    "backports": "backports.zstd",
    "compression": "backports.zstd",
    "uvloop": "uvloop",
}


def imported(folder):
    """The top-level modules from outside the project and the standard library."""
    modules = set()
    for file in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                modules.add(node.module)
    return {module.partition(".")[0] for module in modules} - NOT_DEPENDENCIES


@pytest.mark.parametrize(
    ("project", "folders"),
    [(KIT, ["conformance", "reference/jevjudge"]), (LIBRARY, ["reference/jevjudge"])],
    ids=["kit", "library"],
)
def test_what_is_imported_is_what_is_declared(project, folders):
    providers = {module: names[0] for module, names in packages_distributions().items()}
    providers |= SOMETIMES_ABSENT
    modules = set().union(*(imported(ROOT / folder) for folder in folders))
    needed = {canonicalize_name(providers[module]) for module in modules}
    declared = {canonicalize_name(Requirement(text).name) for text in project["dependencies"]}
    # sniffio is there for httpcore's sake.
    assert declared == needed | {"sniffio"}


def test_the_kit_declares_the_librarys_versions_so_that_its_lowest_are_tested_too():
    assert set(LIBRARY["dependencies"]) <= set(KIT["dependencies"])
    for key in ("version", "license", "requires-python"):
        assert LIBRARY[key] == KIT[key]
    assert (ROOT / "reference/LICENSE").read_text() == (ROOT / "LICENSE").read_text()
