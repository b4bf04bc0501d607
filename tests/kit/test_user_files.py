"""port.toml and fixtures as people write them."""

import copy
import json
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest

from jevparity.files import DRIVERS, FIXTURES
from tests.support import Run, jevparity, need_port, patched_port, write_port

BASE = json.loads((FIXTURES / "cases/base.json").read_text())
ADAPTER = DRIVERS / "reference/adapter.py"


def refusal(tmp_path, *arguments):
    done = jevparity("run", "--out", tmp_path / "out", *arguments)
    assert done.returncode == 2
    assert not (tmp_path / "out").exists()
    return done.stderr


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('name = "a"\ncomand = ["x"]', "unknown key 'comand'; did you mean 'command'?"),
        ('name = "a"', "'command' is a required property"),
        ('name = "a"\ncommand = "python a.py"', "command: 'python a.py' is not of type 'array'"),
        ('name = "a"\ncommand = [', "not valid TOML"),
        ('name = 2027-01-04\ncommand = ["x"]', "is not of type 'string'"),
        ('name = "a"\ncommand = ["x"]\ntimeout = nan', "nan is not a finite number"),
        ('name = "a"\ncommand = ["x"]\nsuite = 99', "newer than this kit"),
        ('name = "a"\ncommand = ["x"]\nrequires = ["cannonical"]', "did you mean 'canonical'?"),
        ('name = "a"\ncommand = ["x"]\n[build]\ncommand = []', "did you mean 'commands'?"),
    ],
)
def test_a_faulty_port_toml_is_named_with_its_fault(tmp_path, text, said):
    (tmp_path / "port.toml").write_text(text)
    message = refusal(tmp_path, tmp_path)
    assert "port.toml" in message
    assert said in message


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["refrence"], "did you mean 'reference'?"),
        (["--sdk", "1.0"], "--sdk needs exactly one port"),
        (["toolnexus-python", "--sdk", "./nowhere"], "neither a version nor a path"),
        (["--fixtures", "nowhere"], "no such file"),
        (["--shard", "3/2"], "write it as 1/4"),
    ],
)
def test_bad_arguments_are_named(tmp_path, arguments, said):
    assert said in refusal(tmp_path, *arguments)


def test_a_selection_that_judges_nothing_is_not_a_pass(tmp_path):
    assert Run(tmp_path, "-k", "no-such-case").status == 2
    assert "brackets" in jevparity("run", "--out", tmp_path, "-k", "a and (").stderr


def test_files_with_a_byte_order_mark_and_crlf_just_work(tmp_path):
    port = write_port(tmp_path / "port", "{python}", ADAPTER)
    (port / "port.toml").write_text((port / "port.toml").read_text(), "utf-8-sig", newline="\r\n")
    (tmp_path / "own.json").write_text(json.dumps(BASE, indent=1), "utf-8-sig", newline="\r\n")
    run = Run(tmp_path / "out", port, "--fixtures", tmp_path / "own.json", "-k", "own/")
    assert (run.status, run.cases("pass")) == (0, {"own/base"})


def test_a_folder_in_toolnexuss_format(tmp_path):
    folder = tmp_path / "judge"
    (folder / "more").mkdir(parents=True)
    theirs = {k: v for k, v in BASE.items() if k not in ("format", "canonicalBytes")}
    nameless = {k: v for k, v in theirs.items() if k not in ("name", "response")}
    hardened = json.loads((FIXTURES / "cases/hardened.json").read_text())
    contradicted = copy.deepcopy(theirs) | {"name": "odd"}
    contradicted["response"]["answers"]["refund"]["noul"] = 7
    for name, content in {
        "base.json": theirs | {"expect": {"anything": 1}},
        "more/set.json": {"name": "set (v2)", "why": "w", "entries": [nameless, hardened]},
        "odd.json": contradicted,
        "gate.json": {"name": "gate", "cases": []},
        "list.json": [1, 2],
    }.items():
        (folder / name).write_text(json.dumps(content))
    (folder / "README.md").write_text("Notes.")
    port = patched_port(tmp_path / "port", "html-escaping")
    run = Run(tmp_path / "out", port, "--fixtures", folder, "-k", "own/")
    assert run.cases("fail") == {"own/set (v2)/hardened"}
    decoded = {r["case"] for r in run.results if r["requirement"] == "decode.values"}
    assert decoded == {"own/base", "own/set (v2)/hardened"}
    assert set(run.report["not_run"]) == {
        "README.md",
        "base.json: the expect of base",
        "gate.json",
        "list.json",
        "odd.json: the response of odd",
    }
    assert "gate.json" in run.verdict
    rerun = Run(tmp_path / "again", port, "--fixtures", folder, "-k", "own/set (v2)/hardened")
    assert {result["case"] for result in rerun.results} == run.cases("fail")


def with_request(**changes):
    return json.dumps({"request": BASE["request"] | changes})


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (json.dumps(BASE | {"canonicalSha256": "0" * 64}), "canonicalSha256 does not match"),
        (json.dumps(BASE | {"canonicalBytes": 1}), "canonicalBytes does not match"),
        (json.dumps(BASE).replace('"response"', '"responce"'), "did you mean 'response'?"),
        (json.dumps(BASE).replace('"request"', '"reqest"'), "did you mean 'request'?"),
        (json.dumps(BASE | {"requirement": "canonical.array"}), "did you mean 'canonical.arrays'?"),
        (json.dumps(BASE)[:-9], "not valid JSON"),
        (with_request(state="\ud800"), "JSON"),
        (with_request(state=[2**53]), "beyond 2^53"),
        (with_request(state=json.loads("[" * 70 + "]" * 70)), "deeper than 64"),
        (with_request(questions={"q": {"type": "noul", "instructions": [1]}}), "hold a number"),
        (
            with_request(questions={"q": {"type": "score", "instructions": "", "criteria": ["a"]}}),
            "too short",
        ),
        (with_request().replace('"model"', '"model": "a", "model"'), "written twice"),
        ("[" * 100_000, "JSON"),
        ('{"cases": []}', "holds no fixture"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_faulty_fixture_is_never_a_ports_failure(tmp_path, text, said):
    (tmp_path / "mine.json").write_text(text)
    message = refusal(tmp_path, "--fixtures", tmp_path / "mine.json")
    assert "mine.json" in message
    assert said in message


def test_the_bundled_fixtures_follow_their_schema_and_every_schema_is_valid():
    for file in (FIXTURES / "schemas").iterdir():
        jsonschema.Draft202012Validator.check_schema(json.loads(file.read_text()))
    schema = json.loads((FIXTURES / "schemas/fixture.json").read_text())
    for file in (FIXTURES / "cases").iterdir():
        jsonschema.validate(json.loads(file.read_text()), schema)


@pytest.mark.slow
def test_a_build_is_cached_by_content_and_runs_once_for_two_runs_at_a_time(tmp_path):
    step = 'commands = [["sh", "-c", "sleep 0.5; echo built >> ../log"]]'
    port = write_port(
        tmp_path / "port", "{python}", ADAPTER, extra=f'[build]\n{step}\ninputs = ["src/**"]'
    )
    (port / "src").mkdir()

    def builds_after_running(times=1):
        def once(number):
            cache = {"JEVPARITY_CACHE": str(tmp_path / "cache")}
            return Run(tmp_path / str(number), port, "-k", "fixture/base", env=cache).status

        with ThreadPoolExecutor() as threads:
            assert set(threads.map(once, range(times))) == {0}
        return (tmp_path / "log").read_text().count("built")

    (port / "src/a").write_text("one")
    assert builds_after_running(2) == 1
    (port / "src/a").touch()
    assert builds_after_running() == 1
    (port / "src/a").write_text("two")
    assert builds_after_running() == 2
    write_port(port, "{python}", ADAPTER, extra=f"[build]\n{step}")
    assert builds_after_running(2) == 4


@pytest.mark.slow
def test_a_five_megabyte_state_is_judged_as_each_port_should_treat_it(tmp_path):
    (tmp_path / "big.json").write_text(with_request(state="log " * 1_250_000))
    run = Run(tmp_path / "out", "--fixtures", tmp_path / "big.json", "-k", "own/")
    assert run.outcomes() == {"chunk.budget": {"pass"}}
    need_port("sample-js")
    run = Run(tmp_path / "out", "sample-js", "--fixtures", tmp_path / "big.json", "-k", "own/")
    assert run.requirements("pass") == {"canonical.bytes", "request.shape", "state.values"}
