"""Installed outside the checkout, both fronts work from any folder."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support import ROOT, need_programs


def sh(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def checkout(tmp_path):
    skipped = shutil.ignore_patterns(".*", "__pycache__", "site", "reports", "jevparity-report")
    copy = Path(shutil.copytree(ROOT, tmp_path / "checkout", symlinks=True, ignore=skipped))
    shutil.copytree(ROOT / "conformance/jevparity/reports", copy / "conformance/jevparity/reports")
    return copy


def build(checkout, target):
    sh(sys.executable, "-m", "hatchling", "build", "-t", target, cwd=checkout)
    return next((checkout / "dist").iterdir())


def as_git_url(checkout):
    need_programs("git")
    sh("git", "init", "-q", cwd=checkout)
    sh("git", "add", ".", cwd=checkout)
    sh(
        "git",
        "-c",
        "user.name=t",
        "-c",
        "user.email=t@example.test",
        "commit",
        "-qm",
        "t",
        cwd=checkout,
    )
    return f"git+file://{checkout}"


@pytest.mark.parametrize("form", ["wheel", "sdist", "git"])
def test_both_fronts_work_from_any_folder(tmp_path, checkout, form):
    package = as_git_url(checkout) if form == "git" else build(checkout, form)
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    # The dependencies are borrowed, without the checkout's own editable install.
    borrowed = tmp_path / "borrowed"
    borrowed.mkdir()
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "jevparity" not in entry.name:
            os.symlink(entry, borrowed / entry.name)
    [site] = (tmp_path / "env").glob("lib/python*/site-packages")
    (site / "borrowed.pth").write_text(str(borrowed))
    sh(python, "-m", "pip", "install", "--no-deps", "--no-build-isolation", package, cwd=tmp_path)
    shutil.rmtree(checkout)

    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    assert {"jevparity", "jevjudge"} == {
        p.name for p in site.iterdir() if p.is_dir() and "." not in p.name
    }
    sh(tmp_path / "env/bin/jevparity", "run", "-k", "fixture/", "--out", "cli", cwd=elsewhere)
    sh(python, "-m", "pytest", "--jevparity", "reference", "-k", "fixture/", cwd=elsewhere)
    cli, plugin = (
        json.loads((elsewhere / out / "report.json").read_bytes())["ports"][0]["results"]
        for out in ("cli", "jevparity-report")
    )
    assert cli == plugin
    assert {result["outcome"] for result in cli} == {"pass"}
    assert (site / "jevparity/drivers/toolnexus-python/pipe.py").is_file()


def test_a_build_without_the_data_fails(checkout):
    (checkout / "conformance/jevparity/drivers").unlink()
    with pytest.raises(AssertionError, match="is missing"):
        build(checkout, "wheel")
