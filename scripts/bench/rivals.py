"""What the kit is measured beside: Bowtie, and its own first release."""

import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from measuring import ROOT, cost

from jevparity.ports.environment import cache_folder

FIRST_RELEASE = "07fdd52"
BOWTIE = cache_folder() / "bowtie/bin/bowtie"


def install_bowtie(python: str) -> None:
    if not BOWTIE.exists():
        subprocess.run([python, "-m", "venv", BOWTIE.parent.parent], check=True)
        subprocess.run([BOWTIE.with_name("pip"), "install", "-q", "bowtie-json-schema"], check=True)


def bowtie_seconds(cases: Path) -> float:
    return cost(BOWTIE, "run", "-i", "direct:python-jsonschema", stdin=cases).seconds


def fresh_clone(commit: str) -> Path:
    folder = Path(tempfile.mkdtemp(dir=Path.cwd()))
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, folder], check=True)
    subprocess.run(["git", "-C", folder, "checkout", "--quiet", "--detach", commit], check=True)
    return folder


def new_environment(folder: Path, *packages: object) -> Path:
    """Gives its `bin` folder."""
    cost(sys.executable, "-m", "venv", folder)
    cost(folder / "bin/pip", "install", *packages)
    return folder.resolve() / "bin"


@cache
def _first_release_clone() -> Path:
    return fresh_clone(FIRST_RELEASE)


@cache
def first_release() -> Path:
    """Its `jevparity` command."""
    return new_environment(Path("first-release"), _first_release_clone()) / "jevparity"


def aiohttp_server() -> tuple[Path, Path]:
    """The command of that release's fixed-reply server, against which the targets were set."""
    script = _first_release_clone() / "scripts/bench/trivial_server.py"
    return first_release().with_name("python"), script
