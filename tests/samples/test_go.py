"""The suite catches what Go's json.Marshal does to the canonical form."""

from tests.support import Run, need_port


def test_json_marshal_fails_for_html_escaping(tmp_path):
    need_port("sample-go")
    run = Run(tmp_path, "sample-go", "-k", "fixture/", env={"SAMPLE_ENCODER": "naive"})
    failed = {(r["case"], r["requirement"]): r for r in run.results if r["outcome"] == "fail"}

    assert run.status == 1
    assert not run.cases("error")
    assert {place: result["cause"] for place, result in failed.items()} == {
        ("fixture/hardened", "canonical.bytes"): "HTML escaping",
        ("fixture/rulings/raw-html", "canonical.unescaped"): "HTML escaping",
        ("fixture/rulings/raw-separators", "canonical.unescaped"): "text above ASCII is escaped",
    }
    diff = failed["fixture/rulings/raw-html", "canonical.unescaped"]["diff"]
    assert diff["expected"].startswith("<&>")
    assert diff["seen"].startswith(r"\u003c\u0026\u003e")
