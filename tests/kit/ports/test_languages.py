"""A language is its driver's folder: nothing else has to learn of it."""

import os
import shutil
import subprocess
import sys

import pytest

from jevparity.catalogue import REQUIREMENTS
from jevparity.files import DRIVERS
from jevparity.ports.languages import FOLDER, languages
from tests.support import ROOT

PIDGIN = {
    "port.toml": """
        name = "sample-pidgin"
        sample = true
        programs = ["pidginc"]
        command = ["pidginc", "adapter.pidgin"]
    """,
    "adapter.pidgin": "use ../pipes/pidgin/pipe.pidgin",
    "../pipes/pidgin/pipe.pidgin": "the pipe",
    "language/recipe.pidgin": "the recipe",
    "language/naive.toml": "fails = []",
    "language/language.toml": """
        title = "Pidgin"
        names = ["pidgin", "pdg"]
        program_folders = ["opt/pidgin"]
        recipe = { file = "recipe.pidgin", command = "pidginc recipe.pidgin" }
        advice = { order = "Sort them yourself." }
    """,
}


@pytest.mark.parametrize("driver", languages())
def test_a_language_has_its_recipe_and_advises_on_every_topic(driver):
    language = languages()[driver]
    assert (DRIVERS / driver / FOLDER / language.recipe.file).is_file()
    assert set(language.advice) == {requirement.topic for requirement in REQUIREMENTS.values()}


def test_no_two_languages_share_a_name():
    names = [name for language in languages().values() for name in language.names]
    assert len(set(names)) == len(names) > 1


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy of the project, with one more driver."""
    root = tmp_path_factory.mktemp("checkout")
    for folder in ("conformance", "drivers", "fixtures", "reference", "scripts", "tests"):
        shutil.copytree(ROOT / folder, root / folder)
    shutil.copy(ROOT / "pyproject.toml", root)
    for name, text in PIDGIN.items():
        file = root / "drivers/sample-pidgin" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    return root


def python(checkout, *arguments):
    env = {"PYTHONPATH": str(checkout / "conformance"), "JEVPARITY_CACHE": str(checkout / "cache")}
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=checkout,
        env=os.environ | env,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_init_offers_a_new_language_and_writes_its_port_with_its_pipe(checkout):
    assert "|pidgin|pdg" in python(checkout, "-m", "jevparity", "init", "--help")
    python(checkout, "-m", "jevparity", "init", "--lang", "PDG", "mine")
    written = {file.name: file.read_text() for file in (checkout / "mine").iterdir()}
    assert set(written) == {"port.toml", "adapter.pidgin", "pipe.pidgin"}
    assert written["adapter.pidgin"] == "use ./pipe.pidgin"


def test_toolchains_finds_a_new_languages_program_in_its_own_folder(checkout):
    program = checkout / "cache/toolchains/opt/pidgin/pidginc"
    program.parent.mkdir(parents=True)
    program.touch(0o755)
    assert str(program) in python(checkout, "-m", "jevparity", "toolchains")


def test_explain_gives_a_new_languages_advice(checkout):
    explained = python(checkout, "-m", "jevparity", "explain", "canonical.key-order")
    assert "pidgin Sort them yourself." in " ".join(explained.split())


def test_the_manual_shows_a_new_languages_recipe(checkout):
    page = "from scripts.docs_hook import *; print(recipes())"
    assert '"drivers/sample-pidgin/language/recipe.pidgin"' in python(checkout, "-c", page)


@pytest.mark.slow
def test_every_test_of_the_samples_takes_up_a_new_language(checkout):
    collected = python(checkout, "-m", "pytest", "--collect-only", "-q", "tests/samples").split()
    tested = {name.partition("[")[0] for name in collected if "[" in name}
    assert tested == {name.partition("[")[0] for name in collected if "[sample-pidgin" in name}
    assert len(tested) > 3
