"""A commit is recorded only for code that it vouches for, and different code never reads alike."""

import json
import shutil

import pytest

from jevparity.ports.build import build_folder
from jevparity.ports.config import load_port
from jevparity.running.provenance import OUTSIDE, actual_source, declared_source
from jevparity.running.runner import make_plan, run
from jevparity.running.sdk_location import as_path
from jevparity.running.selection import selection
from tests.support import commit_all, small_port, write_files

pytestmark = pytest.mark.usefixtures("own_cache")
MODULE, INSTALLED = "src/acme/__init__.py", ".venv/lib/site-packages"
NAMED = '[sdk]\npath = ".."\n'


def project(folder, extra=NAMED, **options):
    write_files(folder, {MODULE: "one = 1", ".gitignore": ".venv\ndist\ndeps\nnode_modules"})
    small_port(folder / "port", extra=extra, **options)
    return folder


def source(folder, location=MODULE):
    port = load_port(str(folder / "port"))
    return actual_source(port, declared_source(port), as_path(str(location), folder))


@pytest.mark.parametrize("extra", [NAMED, ""])
@pytest.mark.parametrize(
    ("location", "is_its_code"),
    [
        (MODULE, True),
        ("dist/index.js", True),
        (f"{INSTALLED}/acme/__init__.py", False),
        ("deps/acme/__init__.py", False),
        ("node_modules/acme/index.js", False),
        ("../sdk-old/acme/__init__.py", False),
    ],
)
def test_only_the_working_copys_code_gets_its_commit(tmp_path, extra, location, is_its_code):
    sdk = project(tmp_path / "sdk", extra)
    commit = commit_all(sdk)
    write_files(sdk, {location: "one = 1", "deps/acme-1.dist-info/RECORD": ""})
    found = source(sdk, location)
    expected = ("working copy", commit) if is_its_code else (OUTSIDE, None)
    assert (found.origin, found.commit, found.dirty) == (*expected, False)
    assert found.loaded_from.endswith(location.rpartition("/")[2])
    assert tmp_path.name not in found.loaded_from


def test_an_ignored_copy_counts_only_while_it_is_current(tmp_path):
    sdk, location = project(tmp_path), "dist/acme/__init__.py"
    commit = commit_all(sdk)
    assert source(write_files(sdk, {location: "one = 1"}), location).commit == commit
    assert source(write_files(sdk, {location: "one = 0"}), location).commit is None


def test_another_repository_inside_the_working_copy_is_not_its_code(tmp_path):
    commit_all(project(tmp_path))
    commit_all(write_files(tmp_path / "deps/acme", {"index.js": ""}))
    assert source(tmp_path, "deps/acme/index.js").commit is None


def test_a_link_that_leads_out_of_the_repository_is_not_its_code(tmp_path):
    sdk = project(tmp_path / "sdk")
    (sdk / "linked").symlink_to(write_files(tmp_path / "other", {"__init__.py": ""}))
    commit_all(sdk)
    assert source(sdk, "linked/__init__.py").commit is None


def test_an_install_of_the_working_copy_counts_while_it_is_current(tmp_path):
    sdk = project(tmp_path)
    commit, location = commit_all(sdk), f"{INSTALLED}/acme/__init__.py"
    record = json.dumps({"url": sdk.as_uri(), "dir_info": {}})
    write_files(sdk, {location: "one = 1", f"{INSTALLED}/acme-1.dist-info/direct_url.json": record})
    assert source(sdk, location).commit == commit
    commit_all(write_files(sdk, {MODULE: "one = 2"}))
    assert source(sdk, location).commit is None


def test_a_build_folder_counts_unless_it_holds_another_release(tmp_path):
    sdk = project(tmp_path)
    commit, built = commit_all(sdk), build_folder(load_port(str(sdk / "port")))
    write_files(built, {"a.jar": "", "site-packages/acme/__init__.py": "one = 0"})
    found = source(sdk, f"jar:{(built / 'a.jar').as_uri()}!/acme/Classifier.class")
    assert (found.commit, found.loaded_from) == (commit, "<build>/a.jar")
    assert source(sdk, built / "site-packages/acme/__init__.py").commit is None


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize(
    "name", [MODULE, "src/acme/new.py", "src/prompt.txt", ".x/a.go", "pom.xml"]
)
def test_different_code_has_different_content(tmp_path, in_git, name):
    sdk = project(tmp_path / "sdk")
    if in_git:
        commit_all(sdk)
    sources = [source(sdk), *(source(write_files(sdk, {name: text})) for text in "ab")]
    assert len({found.content for found in sources}) == 3
    assert [found.dirty for found in sources] == [False, in_git, in_git]


@pytest.mark.parametrize("in_git", [True, False])
def test_the_same_code_reads_alike_anywhere_and_among_by_products(tmp_path, short_run, in_git):
    sdk = project(tmp_path / "sdk")
    if in_git:
        commit_all(sdk)
    other = shutil.copytree(sdk, tmp_path / "other")
    shutil.copytree(short_run.out, other / "shard-1")
    names = ["out.txt", "src/run.log", "env/pyvenv.cfg", "env/a.py", "src/__pycache__/a.pyc"]
    assert source(write_files(other, dict.fromkeys(names, ""))) == source(sdk)


def test_code_from_outside_is_part_of_the_content(tmp_path):
    sdk, other = project(tmp_path / "sdk"), tmp_path / "other"
    edits = [{"__init__.py": "", "rules.py": text} for text in "ab"]
    contents = {source(sdk, write_files(other, edit) / "__init__.py").content for edit in edits}
    assert len(contents) == 2


@pytest.mark.parametrize(("extra", "ignores"), [(NAMED, ""), (NAMED, "sdk"), ("", "sdk")])
def test_a_folder_that_only_lies_inside_a_repository_has_no_commit(tmp_path, extra, ignores):
    commit_all(write_files(tmp_path, {".gitignore": ignores}))
    assert source(project(tmp_path / "sdk", extra)).commit is None


def test_a_repository_that_ignores_all_but_its_sources_keeps_its_commit(tmp_path):
    commit_all(project(tmp_path))
    commit = commit_all(write_files(tmp_path, {".gitignore": "*"}))
    assert source(tmp_path).commit == commit


def test_a_git_hooks_variables_do_not_lend_their_commit(tmp_path, monkeypatch):
    commit_all(project(tmp_path / "other"))
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "other/.git"))
    assert source(project(tmp_path / "sdk")).commit is None


@pytest.mark.parametrize("sdk_name", ["acme", "The Acme SDK"])
@pytest.mark.parametrize("search", ["../src", "../scr"])
def test_a_python_adapter_that_names_no_location_is_watched(tmp_path, sdk_name, search):
    installed = write_files(tmp_path / "installed", {"acme/__init__.py": ""})
    env = f'[env]\nIMPORTED_MODULE = "acme"\nPYTHONPATH = "{search}:{installed}"'
    hello = {"sdk": {"name": sdk_name, "version": "1"}}
    commit = commit_all(project(tmp_path / "sdk", NAMED + env, hello=hello))
    plan = make_plan([str(tmp_path / "sdk/port")], [], [], None, 0)
    plan.selection = selection("no-such-case", None)
    [port] = run(plan).ports
    right, wrong = (commit, f"<sdk>/{MODULE}"), (None, "<elsewhere>/acme/__init__.py")
    assert (port.source.commit, port.source.loaded_from) == (right if search == "../src" else wrong)
