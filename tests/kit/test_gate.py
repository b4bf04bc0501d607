"""The release gate, known failures, diff and merge, on stored reports."""

import json

import msgspec
import pytest
import tomli

from jevparity.gating.families import members
from tests.stored.runs import command, stored_run
from tests.support import Run, jevparity, patched_port, unruly_port


@pytest.fixture
def stored(tmp_path):
    """Writes the reference's report, changed by a function of it and its port."""

    def write(change=lambda report, port: None, name="report.json"):
        report = json.loads(msgspec.json.encode(stored_run()))
        change(report, report["ports"][0])
        (tmp_path / name).write_text(json.dumps(report))
        return tmp_path / name

    return write


def turning(requirement, outcome, **more):
    def change(_report, port):
        next(r for r in port["results"] if r["requirement"] == requirement).update(
            outcome=outcome, cause="c", **more
        )

    return change


def gate(*arguments):
    return command("gate", *arguments)


def test_levels_decide(stored):
    assert gate(stored())[0] == 0
    assert gate(stored(turning("request.auth", "fail")))[0] == 1
    assert gate(stored(turning("request.auth", "error")))[0] == 2
    assert gate(stored(turning("state.order", "fail")))[0] == 0
    assert gate(stored(turning("state.order", "fail")), "--strict")[0] == 1


def replace_one(_report, port):
    port["results"][7] = port["results"][8]


def drop_and_recount(_report, port):
    port["results"] = [r for r in port["results"] if r["requirement"] != "guard.deny-only"]
    port["planned"] = len(port["results"])


@pytest.mark.parametrize(
    ("change", "status", "said"),
    [
        (lambda report, port: report.update(complete=False), 2, "did not finish"),
        (lambda report, port: report.update(ports=[]), 2, "nothing was judged"),
        (lambda report, port: report.update(suite=99), 2, "newer than this kit"),
        (lambda report, port: report.update(format=2), 2, "format 2"),
        (lambda report, port: report.pop("complete"), 2, "not a whole"),
        (lambda report, port: port.update(results=[]), 2, "nothing was judged"),
        (lambda report, port: port.update(partial="-k x"), 2, "only part"),
        (lambda report, port: port.update(planned=port["planned"] + 1), 2, "of its"),
        (lambda report, port: port["results"].pop(), 2, "lack"),
        (replace_one, 2, "lack"),
        (drop_and_recount, 2, "lack guard.deny-only"),
        (turning("guard.deny-only", "unclaimed"), 2, "was not run"),
        (turning("guard.deny-only", "known", reason="trust me"), 1, "fails guard.deny-only"),
        (turning("guard.deny-only", "fail", level="SHOULD"), 1, "fails guard.deny-only"),
        (turning("guard.deny-only", "passed"), 2, "not a whole"),
    ],
)
def test_a_report_that_is_not_whole_never_passes(stored, change, status, said):
    got, output = gate(stored(change))
    assert got == status
    assert said in output


def test_a_report_is_read_as_people_save_it_and_refused_when_cut(stored):
    path = stored()
    text = json.dumps(json.loads(path.read_text()), indent=1)
    path.write_text(text, "utf-8-sig", newline="\r\n")
    assert gate(path)[0] == 0
    for kept in (0, len(text) // 2):
        path.write_text(text[:kept])
        assert gate(path)[0] == 2


@pytest.mark.slow
def test_dropping_a_claim_a_composition_or_a_port_cannot_turn_it_green(tmp_path, stored):
    narrow = Run(tmp_path / "out", unruly_port(tmp_path / "port", "wire-only"))
    assert gate(narrow.out)[0] == 0
    assert gate(narrow.out, "--require", "port:wire")[0] == 0
    status, output = gate(narrow.out, "--require", "port:wire,guard")
    assert (status, "guard.composed" in output) == (1, True)
    policy = tmp_path / "policy.toml"
    for text, expected in [
        ('[ports.reference]\ncapabilities = ["guard"]\ncompositions = ["list"]', (0, "conformant")),
        ('[ports.reference]\ncompositions = ["gone"]', (1, "required compositions: gone")),
        ("[ports.other]", (1, "a port that is missing")),
        ('[ports.reference]\ncapabilities = ["gaurd"]', (2, "did you mean 'guard'")),
        ("", (2, "the policy is empty")),
        ("strict\xa0= true", (2, "'strict\\xa0= true'")),
        ("strct = true", (2, "did you mean 'strict'")),
    ]:
        policy.write_text(text)
        status, output = gate(stored(), "--policy", policy)
        assert (status, expected[1] in output) == (expected[0], True), output


def test_the_gate_can_insist_on_the_commit(stored):
    head = "0123456789abcdef" * 2

    def at_head(dirty):
        return stored(lambda report, port: port["source"].update(commit=head, dirty=dirty))

    assert gate(at_head(dirty=False), "--commit", head)[0] == 0
    for other in ("0" * 40, head[:2], ""):
        assert gate(at_head(dirty=False), "--commit", other)[0] == 1
    assert gate(stored(), "--commit", head)[0] == 1
    assert "uncommitted" in gate(at_head(dirty=True), "--commit", head)[1]


def test_a_pinned_port_is_not_gated_on_newer_cases(stored):
    def add_newer_failure(pinned):
        def change(_report, port):
            newer = {"case": "new", "requirement": "request.auth", "level": "MUST", "since": 2}
            port["results"].append(newer | {"outcome": "fail", "cause": "c"})
            port.update(planned=port["planned"] + 1, pinned_suite=pinned)

        return change

    assert gate(stored(add_newer_failure(None)))[0] == 1
    status, output = gate(stored(add_newer_failure(1)))
    assert (status, "newer than the pinned suite" in output) == (0, True)


@pytest.mark.slow
def test_known_failures_are_written_tolerated_shown_and_kept_honest(tmp_path):
    port = patched_port(tmp_path / "port", "html-escaping", extra="# A note to keep.\n")
    file = port / "port.toml"
    failing = Run(tmp_path / "first", port)
    assert failing.status == 1
    assert jevparity("known", failing.out, file, "--reason", "Fixed in 2.0.").returncode == 0
    listed = file.read_text()
    assert "# A note to keep." in listed
    entries = tomli.loads(listed)["known_failures"]
    families = (family for entry in entries for family in entry["cases"])
    assert {case for family in families for case in members(family)} == failing.cases("fail")
    assert jevparity("known", failing.out, file, "--reason", "Another.").returncode == 0
    assert file.read_text() == listed

    tolerated = Run(tmp_path / "second", port, "-k", "fixture/")
    among_them = {case for case in failing.cases("fail") if "fixture/" in case}
    assert (tolerated.status, tolerated.cases("known")) == (0, among_them)
    for name in ("verdict.md", "report.html", "junit.xml"):
        assert "Fixed in 2.0." in (tolerated.out / name).read_text()
    assert jevparity("known", tolerated.out, file).returncode == 2

    file.write_text(listed.replace("html-escaping", "static-ignores-state"))
    fixed = Run(tmp_path / "third", port, "-k", "fixture/")
    assert (fixed.status, "now passes" in fixed.stdout) == (1, True)


def test_an_overlay_covers_only_the_cases_that_it_names(tmp_path, stored):
    def two_breaches(_report, port):
        for result in port["results"]:
            if result["requirement"] == "request.auth":
                result.update(outcome="fail", cause="c")

    report, overlay = stored(two_breaches), tmp_path / "known.toml"
    assert command("known", report, overlay)[0] == 0
    assert gate(report, "--known", overlay)[0] == 0
    written = overlay.read_text()
    for old, new, status, said in [
        ('"request/auth",', "", 1, "fails request.auth"),
        ('"request/auth",', '"request/auth", "request/gone",', 1, "matches nothing"),
        ("request.auth", "request.auht", 2, "did you mean 'request.auth'"),
        ('reason = "c"', 'reason = " "', 2, "reason"),
    ]:
        overlay.write_text(written.replace(old, new))
        got, output = gate(report, "--known", overlay)
        assert (got, said in output) == (status, True), output


def test_diff_tells_regressions_from_fixes(stored):
    good = stored(name="good.json")

    def diff(old, new):
        return command("diff", old, new)

    bad = stored(turning("request.auth", "fail"))
    assert diff(good, good) == (0, "0 changes, 0 regressions\n")
    assert diff(good, bad)[0] == 1
    assert "broke: request.auth" in diff(good, bad)[1]
    assert diff(bad, good)[0] == 0
    assert "fixed: request.auth" in diff(bad, good)[1]
    assert diff(good, stored(turning("request.auth", "unclaimed")))[0] == 1

    def other_bytes_and_claims(_report, port):
        port["digests"]["fixture/base"] = "0" * 64
        port["hello"]["capabilities"].remove("llm")

    said = diff(good, stored(other_bytes_and_claims))[1]
    assert "the canonical bytes (1 case)" in said
    assert "no longer claims llm" in said


@pytest.mark.slow
def test_shards_merge_into_the_whole_run(tmp_path, reference):
    shards = [Run(tmp_path / str(part), "--shard", f"{part}/2").out for part in (1, 2)]
    assert gate(shards[0])[0] == 2
    assert gate(shards[0], shards[0])[0] == 2
    assert gate(*shards)[0] == 0
    assert jevparity("merge", *shards, "--out", tmp_path / "all").returncode == 0
    assert (tmp_path / "all/verdict.md").read_text() == reference.verdict


def test_merge_keeps_the_worse_result_and_refuses_other_suites(tmp_path, stored):
    good = stored(name="good.json")
    assert gate(good, stored(turning("request.auth", "fail")))[0] == 1
    assert gate(stored(turning("request.auth", "fail")), good)[0] == 1
    for change in ({"suite": 2}, {"fixtures": "abc"}):
        other = stored(lambda report, port, change=change: report.update(change))
        status, said = command("merge", good, other, "--out", tmp_path / "out")
        assert (status, "different suites" in said) == (2, True)
    second = stored(lambda report, port: port.update(name="second"))
    assert command("merge", good, second, "--out", tmp_path / "out")[0] == 0
    assert "reference, second" in (tmp_path / "out/verdict.md").read_text()
