"""A build is skipped only while nothing that it could be made from has changed."""

import asyncio
import json
import os
import shutil
from contextlib import closing
from functools import partial

import pytest

from jevparity.ports.build import build, build_folder, expand
from jevparity.ports.children import Children
from jevparity.ports.config import load_port
from jevparity.running.provenance import build_inputs
from tests.support import commit_all, write_files, write_port

pytestmark = pytest.mark.usefixtures("own_cache")


class Project:
    """An SDK with its port inside, whose `build.inputs` omits the SDK."""

    def __init__(self, folder, step="true", sdk='[sdk]\npath = ".."'):
        self.sdk, self._log = write_files(folder / "sdk", {"src/a.go": "one"}), folder / "builds"
        commands = json.dumps([["sh", "-c", f"echo >> {self._log}; {step}"]])
        extra = f'[build]\ncommands = {commands}\ninputs = ["port.toml"]\n{sdk}'
        self.port = load_port(str(write_port(self.sdk / "port", "true", extra=extra)))

    def builds(self):
        """Whether the commands had to run."""
        self._log.write_text("")
        with closing(Children()) as children:
            asyncio.run(build(self.port, children, partial(build_inputs, self.port)))
        return self._log.read_text() != ""


@pytest.mark.parametrize(
    "name", ["src/a.go", ".internal/a.go", "build/a.go", "target/a.go", "venv/a.go", "é b.txt"]
)
def test_any_file_of_the_sdk_is_an_input(tmp_path, name):
    project = Project(tmp_path)
    file = write_files(project.sdk, {name: "one"}) / name
    assert (project.builds(), project.builds()) == (True, False)
    file.touch()
    assert not project.builds()
    before = file.stat()
    file.write_text("two")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.builds()
    file.unlink()
    assert project.builds()


def test_links_are_followed_and_a_circle_or_a_pipe_does_no_harm(tmp_path):
    project = Project(tmp_path)
    shared = write_files(tmp_path / "shared", {"b.go": "one"})
    for name, target in {"shared": shared, "circle": ".", "dangling": "none"}.items():
        (project.sdk / name).symlink_to(target)
    os.mkfifo(project.sdk / "pipe")
    (project.sdk / os.fsdecode(b"\xff.go")).write_text("one")
    assert (project.builds(), project.builds()) == (True, False)
    write_files(shared, {"b.go": "two"})
    assert project.builds()


def test_reports_and_other_by_products_are_not_inputs(tmp_path, short_run):
    project = Project(tmp_path)
    assert project.builds()
    shutil.copytree(short_run.out, project.sdk / "any-name")
    shutil.copytree(short_run.out, project.sdk / "src", dirs_exist_ok=True)
    names = ["run.log", "env/pyvenv.cfg", "env/lib/a.py", "src/__pycache__/a.pyc"]
    write_files(project.sdk, dict.fromkeys(names, ""))
    assert not project.builds()
    write_files(project.sdk, {"src/a.go": "beside a report"})
    assert project.builds()


def test_what_was_built_from_a_deleted_file_goes_too(tmp_path):
    project = Project(tmp_path, step="cp -R {sdk}/src/. {build}")
    write_files(project.sdk, {"src/b.go": "one"})
    project.builds()
    (project.sdk / "src/b.go").unlink()
    project.builds()
    assert [file.name for file in build_folder(project.port).glob("*.go")] == ["a.go"]


def test_a_build_that_writes_inside_the_sdk_is_cached(tmp_path):
    project = Project(tmp_path, step="mkdir -p ../out; echo $$ > ../out/binary")
    assert (project.builds(), project.builds()) == (True, False)
    write_files(project.sdk, {"src/a.go": "two"})
    assert (project.builds(), project.builds()) == (True, False)


def test_an_edit_during_the_build_is_built_next_time(tmp_path):
    project = Project(tmp_path, step="echo two > ../src/a.go")
    assert [project.builds() for _ in range(3)] == [True, True, False]


def test_with_no_sdk_path_the_whole_repository_is_an_input(tmp_path):
    project = Project(tmp_path, sdk="")
    commit_all(project.sdk)
    assert (project.builds(), project.builds()) == (True, False)
    write_files(project.sdk, {"src/a.go": "two"})
    commit_all(project.sdk)
    assert project.builds()


def test_the_sdk_placeholder_is_the_path_when_there_is_no_release(tmp_path):
    project = Project(tmp_path)
    assert expand(project.port, "{sdk}/src") == f"{project.sdk}/src"
