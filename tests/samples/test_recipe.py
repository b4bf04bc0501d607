"""The manual's recipe runs in all seven languages, and sends one and the same request."""

import os
import shutil
import subprocess
import sys

import pytest

from jevparity.mock.answers import decision, valued
from jevparity.mock.messages import json_reply
from jevparity.ports.build import build_folder
from jevparity.ports.config import load_port
from jevparity.ports.toolchains import search_path
from tests.support import ROOT, jevparity, need_port

pytestmark = pytest.mark.slow

QUESTION = {
    "criteria": ["none", "low", "high", "severe"],
    "instructions": "How risky is this?",
    "type": "score",
}
COMMANDS = {
    "reference": f"'{sys.executable}' recipe.py",
    "sample-go": "go run recipe.go",
    "sample-js": "node recipe.mjs",
    "sample-java": 'java -cp "$BUILD/adapter.jar:$BUILD/lib/*" Recipe.java',
    "sample-csharp": "rm Adapter.cs Pipe.cs && dotnet run --disable-build-servers",
    "sample-elixir": 'elixir -pa "$BUILD" recipe.exs',
    "sample-clojure": 'java -cp "$BUILD/adapter.jar:$BUILD/clojure.jar" clojure.main recipe.clj',
}


@pytest.mark.parametrize("name", COMMANDS)
def test_the_recipe(tmp_path, jev_server, name):
    need_port(name)
    assert jevparity("build", name).returncode == 0
    port = load_port(name)
    for source in (port.folder, ROOT / "examples/recipe"):
        shutil.copytree(source, tmp_path, dirs_exist_ok=True)
    jev_server.script(json_reply(decision({"risk": valued(QUESTION, 2.25)})))
    build = str(build_folder(port))
    env = {key: text.replace("{build}", build) for key, text in port.config.env.items()}
    env |= {
        "PATH": search_path(),
        "BUILD": build,
        "JEV_URL": jev_server.url,
        "TYPESAFE_API_KEY": "fake",
    }
    done = subprocess.run(
        COMMANDS[name],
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
