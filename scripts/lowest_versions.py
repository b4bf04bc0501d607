"""Prints pip constraints that hold each of the kit's dependencies at its declared lower bound."""

from pathlib import Path

import tomli
from packaging.requirements import Requirement

PYPROJECT = Path(__file__).parent.parent / "pyproject.toml"

for text in tomli.loads(PYPROJECT.read_text("utf-8"))["project"]["dependencies"]:
    requirement = Requirement(text)
    [lowest] = (clause.version for clause in requirement.specifier if clause.operator == ">=")
    print(f"{requirement.name}=={lowest}")
