"""`jevparity run FILE`: one function is judged, and a slip in it is an error, never a failure."""

import subprocess
import sys
import venv

import pytest

from jevparity.errors import KitError
from jevparity.ports import runtimes
from jevparity.ports.config import load_port, load_ports
from jevparity.running import runner
from jevparity.running.selection import selection
from tests.support import Run, commit_all, jevparity, need_programs, write_files

PYTHON = """
import json, urllib.request

def evaluate(options, state, questions):
    body = json.dumps({"model": options["model"], "state": state, "questions": questions})
    headers = {"Authorization": "Bearer " + options["api_key"], "Content-Type": "application/json"}
    url = options["base_url"].rstrip("/") + "/systemone"
    with urllib.request.urlopen(urllib.request.Request(url, body.encode(), headers)) as reply:
        return json.load(reply)
"""
JAVASCRIPT = """
export async function evaluate(options, state, questions) {
  const reply = await fetch(options.base_url.replace(/[/]$/, "") + "/systemone", {
    method: "POST",
    headers: { Authorization: "Bearer " + options.api_key, "Content-Type": "application/json" },
    body: JSON.stringify({ model: options.model, state, questions }),
  });
  return reply.json();
}
"""
NEIGHBOURS = {"sdk.py": PYTHON, "pipe.py": "MINE = True", "sdk.mjs": JAVASCRIPT}
PLAIN = "decode/values/awkward-names"
INVALID = "decode/invalid/noul-above-1"


def judged(folder, name, text, cases=PLAIN):
    if name.endswith("js"):
        need_programs("node")
    write_files(folder, NEIGHBOURS | {name: text})
    plan = runner.make_plan([str(folder / name)], [], [], None, 1)
    plan.selection = selection(cases, None)
    [port] = runner.run(plan).ports
    return port


def outcomes(port):
    return {result.outcome for result in port.results} - {"unclaimed"}


WORKING = {
    "whole.py": PYTHON,
    "saved on Windows.py": "\ufeff" + PYTHON.replace("\n", "\r\n"),
    "json.later.py": "import sdk\nasync def evaluate(*given): return sdk.evaluate(*given)",
    "neighbour.py": "from pipe import MINE\nfrom sdk import evaluate",
    "noisy.py": """
import os, subprocess, sys, sdk
print("at import", sys.stdin.read(), flush=True)
def evaluate(*given):
    os.write(1, b"\\xff no reply\\n"), subprocess.run(["echo", "{}"]), print("\\ud800", end="")
    return sdk.evaluate(*given)
""",
    "whole.mjs": JAVASCRIPT,
    "common.cjs": JAVASCRIPT.replace("export ", "") + "module.exports = { evaluate };",
    "noisy.mjs": """
import { writeSync } from "node:fs";
import * as sdk from "./sdk.mjs";
console.log("at import");
export const evaluate = (...given) => (writeSync(1, "no reply\\n"), sdk.evaluate(...given));
""",
}


@pytest.mark.parametrize("name", WORKING)
def test_a_function_is_held_to_client(tmp_path, name):
    port = judged(tmp_path, name, WORKING[name])
    assert (outcomes(port), port.profiles, port.name) == ({"pass"}, ["client"], name)


SLIPS = [
    ("a.py", "import acme_sdk", "No module named 'acme_sdk'"),
    ("a.py", "def evaluate(:", "SyntaxError"),
    ("a.py", "raise SystemExit", "could not be loaded"),
    ("a.py", PYTHON.replace("evaluate", "evalute"), "must define evaluate"),
    ("a.py", PYTHON.replace("options, state", "state"), "takes 2 positional arguments"),
    ("a.py", PYTHON.replace('["model"]', '["modle"]'), "a.py:5: KeyError"),
    ("a.py", PYTHON.replace("json.load(", "jsn.load("), "a.py:9: NameError"),
    ("a.py", PYTHON.replace("json.load(reply)", "reply"), "must return plain"),
    ("a.py", PYTHON.replace("return ", ""), "must return a System One reply"),
    ("a.py", PYTHON.replace('"/systemone', '"/v1/systemone'), "APPENDS_V1"),
    ("a.py", "import sdk\nevaluate = lambda *_: sdk.evaluate({}, 1, 2)", "before any request"),
    ("a.py", PYTHON + "CLAIMS = ['retrys']", "wire.retries"),
    ("a.py", PYTHON + "ERRORS = Exception", "no error class"),
    ("a.mjs", 'import "acme-sdk";', "Cannot find package 'acme-sdk'"),
    ("a.mjs", JAVASCRIPT.replace("export ", ""), "must export evaluate"),
    ("a.mjs", JAVASCRIPT.replace("reply.json", "reply.jsno"), "a.mjs:8: TypeError"),
    ("a.mjs", JAVASCRIPT.replace("options.model", "option.model"), "a.mjs:6: ReferenceError"),
]


@pytest.mark.parametrize(("name", "text", "cause"), SLIPS, ids=[cause for *_, cause in SLIPS])
def test_a_slip_is_an_error_that_names_it(tmp_path, name, text, cause):
    port = judged(tmp_path, name, text)
    assert outcomes(port) == {"error"}
    assert cause in port.results[0].cause


CHECKING = {
    "a.py": """
import sdk
class Mine(Exception): pass
def evaluate(*given):
    reply = sdk.evaluate(*given)
    if any(answer.get("noul", 0) > 1 for answer in reply["answers"].values()):
        ACTION
    return reply
""",
    "a.mjs": """
import * as sdk from "./sdk.mjs";
class Mine extends Error {}
export async function evaluate(...given) {
  const reply = await sdk.evaluate(...given);
  if (Object.values(reply.answers).some((answer) => answer.noul > 1)) ACTION;
  return reply;
}
""",
}


@pytest.mark.parametrize(
    ("name", "action", "outcome"),
    [
        ("a.py", "raise Mine('no')", "pass"),
        ("a.py", "raise TypeError('no')", "pass"),
        ("a.py", "raise Myne('no')", "error"),
        ("a.py", "return None", "fail"),
        ("a.mjs", "throw new Mine('no')", "pass"),
        ("a.mjs", "throw new TypeError('no')", "pass"),
        ("a.mjs", "throw new Myne('no')", "error"),
        ("a.mjs", "return null", "fail"),
    ],
)
def test_raising_on_purpose_is_a_refusal_and_a_typo_is_not(tmp_path, name, action, outcome):
    port = judged(tmp_path, name, CHECKING[name].replace("ACTION", action), INVALID)
    [found] = [result for result in port.results if result.requirement == "decode.rejects-invalid"]
    assert found.outcome == outcome


def test_optional_names_claim_more_and_a_client_is_built_for_the_function(tmp_path):
    text = """
import sdk
CLAIMS = ["wire.retries"]
async def create_client(options):
    return lambda *given: sdk.evaluate(options, *given)
def evaluate(options, state, questions):
    return options["client"](state, questions)
"""
    port = judged(tmp_path, "a.py", text, f"{PLAIN} or retry/status/503")
    assert port.hello.sdk.name == "sdk"
    by_case = {r.case: r.outcome for r in port.results if r.requirement != "error.own-type"}
    assert (by_case[PLAIN], by_case["retry/status/503"]) == ("pass", "fail")


def test_the_interpreter_is_the_one_named_or_the_active_one_or_the_kits(tmp_path, monkeypatch):
    file = str(write_files(tmp_path, {"a.py": PYTHON}) / "a.py")
    for name in ("active", "named"):
        venv.create(tmp_path / name, symlinks=True)
    assert sys.executable in load_port(file).config.command
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))
    assert str(tmp_path / "active/bin/python") in load_port(file).config.command
    for named in ("named", "named/bin/python"):
        command = load_port(file, python=str(tmp_path / named)).config.command
        assert str(tmp_path / "named/bin/python") in command
    with pytest.raises(KitError, match="neither a program"):
        load_port(file, python="nowhere")
    with pytest.raises(KitError, match="--python is for a FILE"):
        load_ports(["reference"], python=sys.executable)
    with pytest.raises(KitError, match="no such file"):
        load_port(str(tmp_path / "b.py"))


def test_the_commit_of_the_files_repository_is_recorded(tmp_path):
    text = "from sdk import evaluate"
    commit = commit_all(write_files(tmp_path, NEIGHBOURS | {"a.py": text}))
    source = judged(tmp_path, "a.py", text).source
    assert (source.commit, source.dirty) == (commit, False)


@pytest.mark.slow
def test_pytest_and_fuzz_take_a_file_too(tmp_path):
    write_files(tmp_path, {"a.py": PYTHON})
    python = ["--jevparity-python", sys.executable]
    command = [
        sys.executable,
        "-m",
        "pytest",
        "--jevparity",
        "a.py",
        *python,
        "-k",
        "awkward-names",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert " passed" in done.stdout and " failed" not in done.stdout, done.stdout
    fuzzed = jevparity("fuzz", "a.py", "--examples", 20, "--python", sys.executable, cwd=tmp_path)
    assert "Seed" in fuzzed.stdout and "not judged" not in fuzzed.stdout, fuzzed.stdout


@pytest.mark.slow
def test_it_runs_on_python_3_10(tmp_path):
    python = runtimes.find(runtimes.PYTHON, "3.10")
    if python is None:
        pytest.skip("Python 3.10 is not installed")
    write_files(tmp_path, {"a.py": PYTHON})
    run = Run(tmp_path / "out", "a.py", "--python", python, "-k", PLAIN, cwd=tmp_path)
    assert run.report["ports"][0]["hello"]["runtime"].startswith("Python 3.10.")
    assert run.cases("pass") == {PLAIN}
    assert "--python" in run.report["ports"][0]["rerun"]


CACHING = {
    "caching.py": """
import copy, sdk
seen = []
def evaluate(options, state, questions):
    seen.append((questions, copy.deepcopy(questions)))
    return sdk.evaluate(options, state, next(was for given, was in seen if given is questions))
""",
    "caching.mjs": """
import * as sdk from "./sdk.mjs";
const seen = new WeakMap();
export function evaluate(options, state, questions) {
  if (!seen.has(questions)) seen.set(questions, structuredClone(questions));
  return sdk.evaluate(options, state, seen.get(questions));
}
""",
}


@pytest.mark.parametrize(
    "name", ["caching.py", pytest.param("caching.mjs", marks=pytest.mark.slow)]
)
def test_a_client_that_knows_questions_by_their_identity_is_caught(tmp_path, name):
    port = judged(tmp_path, name, CACHING[name], "reuse/in-turn/containers-refilled")
    assert outcomes(port) == {"fail"}
