"""Installed outside the checkout, in any of the ways that pip offers, the kit and jevjudge work."""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.support import ROOT, need_programs

pytestmark = pytest.mark.slow


def sh(*command, cwd):
    env = os.environ | {"PYTHONPATH": ""}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Environment:
    """A new virtual environment that borrows the dependencies, but not our own editable install."""

    def __init__(self, folder):
        venv.create(folder / "env")
        self.bin = folder / "env/bin"
        [self.site] = (folder / "env").glob("lib/python*/site-packages")
        self.cwd = folder / "elsewhere"
        self.cwd.mkdir()
        borrowed = folder / "borrowed"
        borrowed.mkdir()
        for entry in Path(pytest.__file__).parent.parent.iterdir():
            if not any(ours in entry.name for ours in ("jevparity", "jevjudge")):
                (borrowed / entry.name).symlink_to(entry)
        (self.site / "borrowed.pth").write_text(str(borrowed))

    def python(self, *arguments):
        return sh(self.bin / "python", *arguments, cwd=self.cwd)

    def jevparity(self, *arguments):
        return sh(self.bin / "jevparity", *arguments, cwd=self.cwd)

    def install(self, *package):
        self.python("-m", "pip", "install", "--no-deps", "--no-build-isolation", *package)

    def uninstall(self, name):
        self.python("-m", "pip", "uninstall", "--yes", name)

    def jevjudge_folder(self):
        file = self.python("-c", "import jevjudge; print(jevjudge.__file__, end='')")
        return Path(file).parent.relative_to(self.site)

    def results(self, out):
        return json.loads((self.cwd / out / "report.json").read_bytes())["ports"][0]["results"]


@pytest.fixture
def environment(tmp_path):
    return Environment(tmp_path)


@pytest.fixture
def checkout(tmp_path):
    for folder in ("conformance", "drivers", "fixtures", "reference"):
        shutil.copytree(ROOT / folder, tmp_path / "checkout" / folder, symlinks=True)
    for file in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / file, tmp_path / "checkout")
    assert [path for path in (tmp_path / "checkout").rglob("*") if path.is_symlink()] == []
    return tmp_path / "checkout"


def build(checkout, target):
    sh(sys.executable, "-m", "hatchling", "build", "-t", target, cwd=checkout)
    return next((checkout / "dist").iterdir())


def as_wheel(checkout):
    return build(checkout, "wheel")


def as_sdist(checkout):
    return build(checkout, "sdist")


def as_source_zip(checkout):
    return shutil.make_archive(checkout, "zip", checkout.parent, checkout.name)


def as_git_url(checkout):
    need_programs("git")
    author = "-c", "user.name=t", "-c", "user.email=t@example.test"
    sh("git", "init", "-q", cwd=checkout)
    sh("git", "add", ".", cwd=checkout)
    sh("git", *author, "commit", "-qm", "t", cwd=checkout)
    return f"git+file://{checkout}"


@pytest.mark.parametrize("packed", [as_wheel, as_sdist, as_source_zip, as_git_url])
def test_both_fronts_work_from_any_folder(environment, checkout, packed):
    environment.install(packed(checkout))
    shutil.rmtree(checkout)

    environment.jevparity("run", "-k", "fixture/", "--out", "cli")
    environment.python("-m", "pytest", "--jevparity", "reference", "-k", "fixture/")
    assert environment.results("cli") == environment.results("jevparity-report")
    assert {result["outcome"] for result in environment.results("cli")} == {"pass"}
    environment.jevparity("init", "--lang", "python", "mine")
    environment.jevparity("run", "mine", "-k", "fixture/base")


def test_an_editable_install_reads_the_checkouts_data(environment, checkout):
    environment.install("--editable", checkout)
    shutil.copytree(checkout / "drivers/reference", checkout / "drivers/added")
    environment.jevparity("run", "added", "-k", "fixture/base")
    assert not (environment.site / "jevparity").exists()


@pytest.mark.parametrize("source", ["folder", "git"])
def test_jevjudge_installs_alone_with_its_licence_and_no_plugin(environment, checkout, source):
    if source == "git":
        environment.install(f"{as_git_url(checkout)}#subdirectory=reference")
    else:
        environment.install(checkout / "reference")
    [package, record] = sorted(path for path in environment.site.iterdir() if path.is_dir())
    assert environment.jevjudge_folder() == Path("jevjudge")
    assert (package / "py.typed").exists()
    assert (package / "schemas/judge.json").exists()
    assert (record / "licenses/LICENSE").exists()
    assert not (record / "entry_points.txt").exists()


def test_the_kit_and_jevjudge_each_outlive_the_other(environment, checkout):
    environment.install(checkout, checkout / "reference")
    environment.uninstall("jevparity")
    assert environment.jevjudge_folder() == Path("jevjudge")

    environment.install(checkout)
    environment.uninstall("jevjudge")
    assert environment.jevjudge_folder() == Path("jevparity/reference/jevjudge")
    environment.jevparity("run", "-k", "fixture/base")


def test_the_reference_port_is_the_kits_own_jevjudge_beside_another(environment, checkout):
    environment.install(checkout, checkout / "reference")
    (environment.site / "jevjudge/__init__.py").write_text("raise ImportError('another release')")
    environment.jevparity("run", "reference", "-k", "fixture/base")
