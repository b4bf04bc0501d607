"""`jevparity known` brings a list up to date, and leaves the rest of its file alone."""

import codecs

import pytest

from jevparity.gating.known import read_known
from jevparity.gating.known_file import write_known
from jevparity.results import save_report
from tests.stored.runs import STORED, command, ruled, stored_run, turn


@pytest.mark.parametrize(("mark", "line_end"), [(b"", b"\n"), (codecs.BOM_UTF8, b"\r\n")])
def test_a_list_from_the_first_release_gains_its_causes(tmp_path, mark, line_end):
    path, report = tmp_path / "known.toml", stored_run("typesafe-python")
    old = (STORED / "known-by-case.toml").read_bytes()
    noted = b"# Ours.\n" + old.replace(b'upstream."', b'upstream."  # Ask again.', 1)
    path.write_bytes(mark + noted.replace(b"\n", line_end))
    path.chmod(0o640)
    assert write_known(report.ports[0], path, "Unused.") == 50
    written = path.read_bytes()
    assert written.startswith(mark + b"# Ours." + line_end)
    assert b"# Ask again." in written
    assert written.count(b"\n") == written.count(line_end)
    assert path.stat().st_mode & 0o777 == 0o640
    entries = read_known(path)
    assert {entry.reason for entry in entries} == {"Reported upstream."}
    view = ruled(report, known=entries, strict=True)
    assert (view.ruling.status, view.ports[0].notices) == (0, [])
    write_known(report.ports[0], path, "Unused.")
    assert path.read_bytes() == written


def test_a_failure_that_changed_inherits_neither_reason_nor_reference(tmp_path):
    report, path = turn(stored_run(), "retry.statuses", case="/5..$"), tmp_path / "known.toml"
    save_report(report, tmp_path / "report.json")
    assert command("known", tmp_path, path, "--reason", "Chosen.", "--deliberate", "SPEC")[0] == 0
    assert len(path.read_text().splitlines()) < 10
    write_known(turn(report, "retry.statuses", cause="worse", case="/599").ports[0], path)
    assert [(e.cases, e.cause, e.reason, e.deliberate) for e in read_known(path)] == [
        (("retry/status/{500..598}",), "c", "Chosen.", "SPEC"),
        (("retry/status/599",), "worse", "worse", ""),
    ]


def test_other_ports_entries_stay_and_mended_ones_go(tmp_path):
    path = tmp_path / "known.toml"
    path.write_bytes((STORED / "known.toml").read_bytes())
    others = read_known(path)
    write_known(turn(stored_run(), "request.auth").ports[0], path)
    assert len(read_known(path)) == 2
    write_known(stored_run().ports[0], path)
    assert read_known(path) == others
