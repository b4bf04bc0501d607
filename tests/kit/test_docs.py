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

from jevparity.schemas import violation
from tests.support import ROOT

BOUNDARY = "A judge interprets inside a boundary; it is never the boundary."
SCHEMAS = {
    "port.toml": "port",
    "policy.toml": "policy",
    "known.toml": "known",
    "script.json": "script",
}


def blocks(page):
    """The language, title and text of each fenced block that is written on the page itself."""
    for token in MarkdownIt().parse((ROOT / "docs" / page).read_text("utf-8")):
        if token.type == "fence" and "--8<--" not in token.content:
            title = re.search(r'title="(.*)"', token.info)
            yield token.info.split()[0], title and title[1], token.content


@pytest.mark.parametrize(
    "page",
    [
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
    "page", ["judge-recipe.md", "batteries.md", "fast-and-slow.md", "live-models.md"]
)
def test_a_page_on_judges_opens_with_the_boundary(page):
    tokens = MarkdownIt().parse((ROOT / "docs" / page).read_text("utf-8"))
    assert [token.type for token in tokens[:4]] == [
        "heading_open",
        "inline",
        "heading_close",
        "paragraph_open",
    ]
    assert " ".join(tokens[4].content.split()).startswith(BOUNDARY)


def test_generated_files_are_current():
    for path, render in runpy.run_path(str(ROOT / "scripts/generate.py"))["GENERATED"].items():
        assert path.read_text("utf-8") == render(), "run scripts/generate.py"


@pytest.mark.slow
def test_the_site_builds_with_every_link_and_a_search_index(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--site-dir", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    index = (tmp_path / "search/search_index.json").read_text()
    assert "guard.deny-only" in index
    assert "--8" not in index, "a snippet was not included"


def test_the_readmes_links_lead_somewhere():
    targets = re.findall(r"\]\(([^)#]+)", (ROOT / "README.md").read_text("utf-8"))
    assert len(targets) > 10
    assert [target for target in targets if not (ROOT / target).exists()] == []
