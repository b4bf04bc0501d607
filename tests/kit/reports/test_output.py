"""Which files in a folder are the kit's."""

import shutil

import pytest

from jevparity.reports.output import write_all, written_files
from tests.stored.runs import STORED, ruled, stored_run


def names(paths):
    return {path.name for path in paths}


@pytest.mark.parametrize("name", ["acme", "A: b | *c* <d> & @e ##[f] \\"])
def test_it_knows_what_it_wrote_in_any_release_and_nothing_else(tmp_path, name):
    assert written_files(tmp_path / "missing") == []
    shutil.copytree(STORED / "written", tmp_path, dirs_exist_ok=True)
    shutil.copy(STORED / "report.json", tmp_path)
    old = names(tmp_path.iterdir())
    shutil.copy(tmp_path / "badge-acme.svg", tmp_path / "badge-v1.svg")
    shutil.copy(tmp_path / "verdict-acme.md", tmp_path / "verdict-v1.md")
    (tmp_path / "verdict-notes.md").write_text("# notes: conformant\n")
    (tmp_path / "badge-folder.svg").mkdir()
    theirs = names(tmp_path.iterdir()) - old
    assert names(written_files(tmp_path)) == old

    report = stored_run("typesafe-js")
    report.ports[0].name = name
    write_all(ruled(report), tmp_path)
    assert len(written_files(tmp_path)) == 6
    assert names(tmp_path.iterdir()) - names(written_files(tmp_path)) == theirs


def test_another_tools_files_of_the_same_names_are_not_ours(tmp_path):
    for name in ("report.json", "junit.xml", "report.html", "verdict.md"):
        (tmp_path / name).write_text('{"format": 1, "tests": []}')
    assert written_files(tmp_path) == []
