"""The manual's recipe runs in every language, and sends one and the same request."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from jevparity.mock.answers import decision, valued
from jevparity.mock.messages import json_reply
from jevparity.ports.build import build_folder
from jevparity.ports.config import load_port
from jevparity.ports.languages import FOLDER, languages
from jevparity.ports.toolchains import search_path
from tests.support import jevparity, need_port

pytestmark = pytest.mark.slow

QUESTION = {
    "criteria": ["none", "low", "high", "severe"],
    "instructions": "How risky is this?",
    "type": "score",
}


@pytest.mark.parametrize("name", languages())
def test_the_recipe(tmp_path, jev_server, name):
    need_port(name)
    assert jevparity("build", name).returncode == 0
    port = load_port(name)
    recipe = languages()[name].recipe
    shutil.copytree(port.folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / FOLDER / recipe.file).rename(tmp_path / recipe.file)
    jev_server.script(json_reply(decision({"risk": valued(QUESTION, 2.25)})))
    build = str(build_folder(port))
    env = {key: text.replace("{build}", build) for key, text in port.config.env.items()}
    env |= {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{search_path()}",
        "BUILD": build,
        "JEV_URL": jev_server.url,
        "TYPESAFE_API_KEY": "fake",
    }
    done = subprocess.run(
        recipe.command,
        shell=True,
        cwd=tmp_path,
        env=os.environ | env,
        capture_output=True,
        text=True,
    )
    assert done.stdout == "ask\n", done.stderr
    [request] = jev_server.requests
    assert request.json() == {
        "model": "jev-latest",
        "questions": {"risk": QUESTION},
        "state": "rm -rf ./build",
    }
