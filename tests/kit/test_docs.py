"""The manual's examples run, its generated parts are current, and its links lead somewhere."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import tomli
from markdown_it import MarkdownIt

from jevparity.catalogue import REQUIREMENTS
from jevparity.files import DRIVERS
from jevparity.ports.languages import FOLDER, languages
from jevparity.ports.toolchains import search_path
from jevparity.schemas import violation
from scripts.docs_hook import commands_of, setup_of
from tests.support import ROOT, need_port

BOUNDARY = "A judge interprets inside a boundary; it is never the boundary."
SCHEMAS = {
    "port.toml": "port",
    "policy.toml": "policy",
    "known.toml": "known",
    "script.json": "script",
}


def tokens_of(page):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return MarkdownIt().parse(re.sub(r"\A---\n.*?\n---\n", "", text, flags=re.DOTALL))


def blocks(page):
    """The language, title and text of each fenced block that is written on the page itself."""
    for token in tokens_of(page):
        if token.type == "fence" and "--8<--" not in token.content:
            title = re.search(r'title="(.*)"', token.info)
            yield token.info.split()[0], title and title[1], token.content


@pytest.mark.parametrize(
    "page",
    [
        pytest.param("../README.md", marks=pytest.mark.slow),
        "judge-recipe.md",
        pytest.param("ports.md", marks=pytest.mark.slow),
        pytest.param("ci.md", marks=pytest.mark.slow),
        "fixtures.md",
        "library.md",
        "judges.md",
        "batteries.md",
        "mock.md",
    ],
)
def test_a_pages_examples_run_in_order(tmp_path, jev_server, page):
    code = {"sh": "", "python": ""}
    for language, title, text in blocks(page):
        if title:
            (tmp_path / title).write_text(text, "utf-8")
            if title in SCHEMAS:
                parsed = tomli.loads(text) if language == "toml" else json.loads(text)
                assert violation(SCHEMAS[title], parsed) is None
        elif language in code:
            code[language] += text
    assert any(code.values())
    (tmp_path / "test_page.py").write_text(code["python"], "utf-8")
    runner = "pytest -q" if "def test_" in code["python"] else "python"
    env = os.environ | {"JEV_URL": jev_server.url}
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    script = f"{code['sh']}\n{runner} test_page.py"
    done = subprocess.run(
        ["sh", "-ec", script], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_protocols_examples_follow_its_schema():
    examples = [(title, json.loads(text)) for _, title, text in blocks("protocol.md")]
    assert len(examples) > 3
    assert [violation(f"protocol#{title}", example) for title, example in examples] == [None] * len(
        examples
    )


@pytest.mark.parametrize(
    "page", ["judge-recipe.md", "judges.md", "batteries.md", "fast-and-slow.md", "live-models.md"]
)
def test_a_page_on_judges_opens_with_the_boundary(page):
    tokens = tokens_of(page)
    assert [token.type for token in tokens[:4]] == [
        "heading_open",
        "inline",
        "heading_close",
        "paragraph_open",
    ]
    assert " ".join(tokens[4].content.split()).startswith(BOUNDARY)


def test_generated_files_are_current(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    files = runpy.run_path(str(ROOT / "scripts/generate.py"))["generated"]()
    stale = [path.name for path, text in files.items() if path.read_text("utf-8") != text]
    assert stale == [], "run scripts/generate.py"
    assert set((ROOT / "docs/scoreboard").iterdir()) <= set(files)


def test_each_ground_links_to_its_section():
    lines = (ROOT / "docs/requirements.md").read_text("utf-8").splitlines()
    grounds = [line for line in lines if line.startswith("Ground: ")]
    assert len(grounds) == len(REQUIREMENTS)
    assert [line for line in grounds if not 0 < line.count("](") == line.count("#")] == []


def test_every_page_is_in_the_navigation_and_the_readme():
    pages = {page.name for page in (ROOT / "docs").glob("*.md")}
    assert set(re.findall(r"- ([\w-]+\.md)", (ROOT / "mkdocs.yml").read_text())) == pages
    linked = set(re.findall(r"docs/([\w-]+\.md)", (ROOT / "README.md").read_text("utf-8")))
    assert linked == pages - {"index.md"}


@pytest.mark.slow
@pytest.mark.parametrize("driver", languages())
def test_each_recipe_runs_by_the_commands_on_its_tab(tmp_path, jev_server, driver):
    need_port(driver)
    language = languages()[driver]
    recipe = DRIVERS / driver / FOLDER / language.recipe.file
    jev_server.answer(risk=2.25)
    env = os.environ | {"JEV_URL": jev_server.url, "TYPESAFE_API_KEY": "fake"}
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{search_path()}"
    script = "\n".join([setup_of(language), 'cp "$0" .', commands_of(language)])
    done = subprocess.run(
        ["sh", "-ec", script, recipe], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert done.stdout.endswith("\nask\n"), done.stdout + done.stderr


def test_the_readmes_links_lead_somewhere():
    targets = re.findall(r"\]\((?!https:)([^)#]+)", (ROOT / "README.md").read_text("utf-8"))
    assert len(targets) > 10
    assert [target for target in targets if not (ROOT / target).exists()] == []
