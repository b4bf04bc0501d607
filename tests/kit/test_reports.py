"""Every format: stable, within its size, valid for a real parser, and inert."""

import copy
import json
import os
from xml.etree import ElementTree

import jsonschema
import junitparser
import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from jevparity.files import FIXTURES
from jevparity.gating.policy import Policy
from jevparity.reports import text
from jevparity.results import Report
from jevparity.running.publishing import publish
from tests.support import Run, jevparity, patched_port, unruly_port

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.fixture(scope="module")
def escaping(tmp_path_factory):
    folder = tmp_path_factory.mktemp("escaping")
    port = patched_port(folder / "port", "html-escaping")
    return Run(folder / "out", port, "reference", "-k", "fixture/")


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    port = unruly_port(folder / "port", "markup", name="<img src=x onerror=alert(1)> | *x* ../..")
    return Run(folder / "out", port, "-k", "fixture/base")


def test_the_published_schema_is_the_models_and_accepts_reports(reference, escaping, hostile):
    published = json.loads((FIXTURES / "schemas/report.json").read_text())
    assert published.pop("$schema")
    assert published == json.loads(json.dumps(msgspec.json.schema(Report))), (
        "run scripts/generate.py"
    )
    for run in (reference, escaping, hostile):
        jsonschema.validate(run.report, published)


@pytest.mark.slow
def test_two_runs_of_an_unchanged_port_give_the_same_markdown(tmp_path):
    port = patched_port(tmp_path / "port", "asking-skips-later-hooks")
    first, second = (
        Run(
            tmp_path / str(seed),
            port,
            unruly_port(tmp_path / "u", "canned", name="u"),
            "--seed",
            seed,
            "-k",
            "list/first/judge-ask or fixture/ or decode/values",
        )
        for seed in (1, 2)
    )
    assert first.cases("fail")
    for name in ("verdict.md", "verdict-port.md", "verdict-u.md"):
        assert (first.out / name).read_text() == (second.out / name).read_text()


def test_cases_with_one_cause_are_one_finding_and_ports_group_by_digest(escaping):
    page = (escaping.out / "verdict-port.md").read_text()
    assert page.count("## canonical.unescaped") == 1
    rows = [line for line in escaping.verdict.splitlines() if line.startswith("| fixture/")]
    assert [row.split("|")[3].strip() for row in rows if "/base " in row] == ["port, reference"]
    assert [row.split("|")[3].strip() for row in rows if "/hardened " in row] == [
        "port",
        "reference",
    ]


def test_the_verdict_fits_a_comment_however_much_fails(reference, tmp_path):
    report = copy.deepcopy(reference.report)
    for number, result in enumerate(report["ports"][0]["results"]):
        result.update(outcome="fail", cause=f"cause {number}", evidence=[["Sent", "x" * 1500]])
    publish(msgspec.convert(report, Report), Policy(), tmp_path)
    verdict = (tmp_path / "verdict.md").read_text()
    assert len(verdict) <= 60_000
    assert verdict.count("<details") == verdict.count("</details>")
    assert "cause 1900" in (tmp_path / "verdict-reference.md").read_text()


def test_junit_has_a_test_for_each_case(escaping):
    suites = {s.name: s for s in junitparser.JUnitXml.fromfile(str(escaping.out / "junit.xml"))}
    assert {case.name for case in suites["port"] if not case.is_passed} == escaping.cases("fail")
    assert suites["port"].failures == len(escaping.cases("fail"))
    assert suites["reference"].tests == len(list(suites["reference"])) > 30
    assert suites["verdict"].failures == 1


def test_each_port_has_a_badge(escaping, reference):
    def words(path):
        return "".join(ElementTree.parse(path).getroot().itertext())

    assert "not conformant" in words(escaping.out / "badge-port.svg")
    assert "partial run" in words(escaping.out / "badge-reference.svg")
    assert "ADR 0020: conformant" in words(reference.out / "badge-reference.svg")


def test_markup_and_controls_from_an_adapter_stay_text(hostile):
    assert "alert(1)" in hostile.verdict
    for file in hostile.out.iterdir():
        content = file.read_text("utf-8")
        assert not {"\x1b", "\x00"} & set(content)
        if file.suffix == ".md":
            html = MARKDOWN.render(content)
            assert not any(tag in html for tag in ("<script", "<img", "<em>", 'href="http'))
            assert html.count("<details") == html.count("</details>")
        if file.suffix in (".xml", ".svg"):
            assert not list(ElementTree.fromstring(content).iter("script"))
    annotations = jevparity(
        "gate", hostile.out, "--github", env={"GITHUB_STEP_SUMMARY": os.devnull}
    )
    assert "\x1b" not in hostile.stdout + annotations.stdout
    assert all(
        line.count("::") == 2 for line in annotations.stdout.splitlines() if line.startswith("::")
    )


@given(st.text(st.sampled_from("`*_[]()<>&|\\#!~$:/@.a \n")))
def test_escaped_markdown_renders_as_its_text(raw):
    tokens = MARKDOWN.parseInline(f"x {text.markdown(raw)} x")[0].children
    assert {token.type for token in tokens} == {"text"}
    assert "".join(t.content for t in tokens).replace("\u200b", "") == f"x {text.one_line(raw)} x"
    assert [token.type for token in MARKDOWN.parse(text.fenced(raw))] == ["fence"]
