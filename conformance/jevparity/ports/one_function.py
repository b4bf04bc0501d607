"""A port that is one file with an `evaluate`. The hosts in drivers/one-function adapt it."""

import os
import shutil
import sys
from pathlib import Path

from jevparity.errors import KitError
from jevparity.files import DRIVERS
from jevparity.ports import git

_HOSTS = DRIVERS / "one-function"
_JAVASCRIPT = (".mjs", ".js", ".cjs")
SUFFIXES = (".py", *_JAVASCRIPT)
# A host replies on descriptor 3, so that not even a C library's printing can reach the kit.
_STDOUT_SET_ASIDE = ["sh", "-c", 'exec "$@" 3>&1 1>&2', "sh"]


def settings(file: Path, python: str | None) -> dict[str, object]:
    """What a port.toml beside the file would hold."""
    is_javascript = file.suffix in _JAVASCRIPT
    if is_javascript:
        host = ["node", str(_HOSTS / "host.mjs")]
    else:
        host = [_interpreter(python), str(_HOSTS / "host.py")]
    return {
        "name": "".join(filter(str.isprintable, file.name))[-80:],
        "command": [*_STDOUT_SET_ASIDE, *host, str(file)],
        "programs": ["node"] if is_javascript else [],
        "profiles": ["client"],
        "timeout": 30,
        # Outside a repository the folder may be anyone's, such as a home, and is no working copy.
        "sdk": {} if git.tracked(file.parent) else {"path": file.name},
    }


def _interpreter(named: str | None) -> str:
    """Links are not resolved, since a virtual environment's python is one that leads out of it."""
    if named is not None:
        program = str(Path(named, "bin/python")) if os.path.isdir(named) else named
        if (found := shutil.which(program)) is None:
            raise KitError(f"--python {named}: neither a program nor a virtual environment")
        return os.path.abspath(found)
    if active := _active_environment():
        if (found := shutil.which(Path(active, "bin/python"))) is None:
            raise KitError(f"the active environment {active} has no Python; give --python")
        return os.path.abspath(found)
    return sys.executable


def _active_environment() -> str | None:
    # Conda activates `base` in every shell, so that one says nothing of the user's project.
    is_conda_chosen = os.environ.get("CONDA_DEFAULT_ENV", "base") != "base"
    conda = os.environ.get("CONDA_PREFIX") if is_conda_chosen else None
    return os.environ.get("VIRTUAL_ENV") or conda
