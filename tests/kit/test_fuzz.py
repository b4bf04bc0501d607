"""Fuzzing finds, shrinks and saves faults that were planted where no fixed case looks."""

import json
import re

import pytest

from tests.broken.patches import HIDDEN
from tests.support import Run, jevparity, patched_port, unruly_port, write_port

pytestmark = pytest.mark.slow


def fuzz(out, *arguments):
    done = jevparity("fuzz", "--seed", 1, "--out", out, *arguments)
    saved = {file.name: json.loads(file.read_text()) for file in sorted(out.glob("*.json"))}
    return done, saved


FOUND_AMONG = {
    "escapes-one-character": "requests",
    "sum-unchecked-at-seven": "invalid replies",
    "top-five-keeps-four": "rules",
    "a-denial-waives-the-next-calls-second-request": "stories",
}


def test_the_fixed_suite_misses_the_hidden_faults(tmp_path):
    port = patched_port(tmp_path / "port", "+".join(HIDDEN))
    assert Run(tmp_path / "fixed", port, "--strict").status == 0


@pytest.mark.parametrize("name", HIDDEN)
def test_a_hidden_fault_is_found_shrunk_and_replayed(tmp_path, name):
    port, found = patched_port(tmp_path / "port", name), tmp_path / "found"
    # Seed by seed, to end soon after the fault is found. The rarest shows on one seed in eight.
    for seed in range(1, 100):
        arguments = "--only", FOUND_AMONG[name], "--examples", 150, "--seed", seed
        done, saved = fuzz(found, port, "--strict", *arguments)
        if done.returncode == 1:
            break
    assert done.returncode == 1, done.stdout
    assert all(len(json.dumps(fixture)) < 1200 for fixture in saved.values())
    replayed = Run(tmp_path / "out", port, "--strict", "--fixtures", found, "-k", "own/")
    # One fault can show under several requirements, and which comes first is the seed's doing.
    assert set() < replayed.requirements("fail") <= {HIDDEN[name].breaks, *HIDDEN[name].related}
    assert Run(tmp_path / "out", "--strict", "--fixtures", found, "-k", "own/").status == 0


def test_it_goes_on_after_a_failure_compares_ports_and_repeats_itself(tmp_path):
    html = patched_port(tmp_path / "html", "html-escaping", name="html")
    asking = patched_port(tmp_path / "asking", "asking-skips-later-hooks", name="asking")
    (first, saved), (second, again) = (
        fuzz(tmp_path / out, html, asking, "--examples", 60, "--only=requests", "--only=chains")
        for out in "ab"
    )
    assert any(name.startswith("html-canonical.unescaped-") for name in saved)
    assert any(name.startswith("asking-") for name in saved)
    assert re.search(r"bytes differed on [1-9]", first.stdout)
    assert saved == again
    assert first.stdout.replace("/a", "/b") == second.stdout.replace("/a", "/b")


def test_it_goes_past_known_failures(tmp_path):
    known = """[[known_failures]]
requirement = "canonical.unescaped"
reason = "r"
cases = ["fixture/rulings/raw-html"]"""
    port = patched_port(tmp_path, "html-escaping", extra=known)
    done, saved = fuzz(tmp_path / "found", port, "--examples", 80, "--only=requests")
    assert (done.returncode, saved) == (0, {})
    assert "Went past known failures" in done.stdout


def test_it_tries_only_what_is_claimed_and_stops_on_time(tmp_path):
    done, saved = fuzz(tmp_path / "found", unruly_port(tmp_path, "wire-only"), "--time", 2)
    assert (done.returncode, saved) == (0, {})
    assert "requests" in done.stdout
    assert "chains" not in done.stdout


def test_a_kind_that_no_port_claims_is_refused(tmp_path):
    done, _ = fuzz(tmp_path / "found", unruly_port(tmp_path, "wire-only"), "--only=stories")
    assert (done.returncode, "to be tried on stories" in done.stderr) == (2, True)


def test_the_reference_passes_every_kind(tmp_path):
    done, saved = fuzz(tmp_path / "found", "reference", "--strict", "--examples", 120)
    assert (done.returncode, saved) == (0, {})
    assert "20 stories" in done.stdout


def test_a_port_that_will_not_start_is_not_a_pass(tmp_path):
    done, _ = fuzz(tmp_path / "found", write_port(tmp_path, "false"))
    assert (done.returncode, "exited with status 1" in done.stderr) == (2, True)


def test_each_failure_of_one_example_is_kept(tmp_path):
    (tmp_path / "client.py").write_text(
        "import httpx\n"
        "def evaluate(options, state, questions):\n"
        "    body = {'model': 'other', 'state': 'other', 'questions': questions}\n"
        "    return httpx.post(options['base_url'] + '/systemone', json=body).json()\n"
    )
    done, _ = fuzz(tmp_path / "found", tmp_path / "client.py", "--only=requests", "--examples", 1)
    assert {"request.shape", "request.auth", "state.values"} <= set(re.split("[ :]", done.stdout))
