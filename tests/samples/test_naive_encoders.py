"""With its language's naive encoder, each sample fails for the right requirement and cause."""

import pytest

from tests.support import Run, need_port

pytestmark = pytest.mark.slow


class Naive:
    def __init__(self, out, name, **env):
        need_port(name)
        self.run = Run(out, name, "-k", "fixture/", env={"SAMPLE_ENCODER": "naive", **env})
        assert self.run.status == 1
        assert not self.run.cases("error")
        failures = (result for result in self.run.results if result["outcome"] == "fail")
        self.failed = {(r["case"], r["requirement"]): r for r in failures}
        self.causes = {place: result["cause"] for place, result in self.failed.items()}
        self.passed = self.run.cases("pass") - self.run.cases("fail")


def test_go_json_marshal_fails_for_html_escaping(tmp_path):
    naive = Naive(tmp_path, "sample-go")
    assert naive.causes == {
        ("fixture/hardened", "canonical.bytes"): "HTML escaping",
        ("fixture/rulings/raw-html", "canonical.unescaped"): "HTML escaping",
        ("fixture/rulings/raw-separators", "canonical.unescaped"): "text above ASCII is escaped",
    }
    diff = naive.failed["fixture/rulings/raw-html", "canonical.unescaped"]["diff"]
    assert diff["expected"].startswith("<&>")
    assert diff["seen"].startswith(r"\u003c\u0026\u003e")


def test_js_a_sorted_object_fails_for_integer_like_keys(tmp_path):
    naive = Naive(tmp_path, "sample-js")
    by_unit = "key order: by UTF-16 unit, not code point"
    assert naive.causes == {
        ("fixture/rulings/order-ascii", "canonical.key-order"): "key order",
        ("fixture/rulings/order-question-keys", "canonical.key-order"): "key order",
        ("fixture/rulings/astral-options", "canonical.astral-order"): by_unit,
        ("fixture/rulings/astral-question-keys", "canonical.astral-order"): by_unit,
    }
    diff = naive.failed["fixture/rulings/order-ascii", "canonical.key-order"]["diff"]
    assert diff["expected"].startswith('10":')
    assert diff["seen"].startswith('2":')


def test_java_naive_jackson_writes_zero_as_a_fraction(tmp_path):
    naive = Naive(tmp_path, "sample-java")
    assert "fixture/base" in naive.passed
    assert naive.causes["fixture/numbers", "state.values"] == "an integer was written as a fraction"
    [numbers] = (r for r in naive.run.results if r["case"] == "fixture/numbers" and "cause" in r)
    assert any("0.0" in text for _, text in numbers["evidence"])
    assert "UTF-16" in naive.causes["fixture/rulings/astral-options", "canonical.astral-order"]
    assert "lower-case" in naive.causes["fixture/rulings/controls-all", "canonical.controls"]
    assert "escaped" in naive.causes["fixture/rulings/raw-emoji", "canonical.unescaped"]


@pytest.mark.parametrize("locale", ["C", "tr_TR.UTF-8"])
def test_csharp_the_default_comparer_fails_for_cultural_order(tmp_path, locale):
    naive = Naive(tmp_path, "sample-csharp", LC_ALL=locale)
    assert all(name.startswith("canonical.") for name in naive.run.requirements("fail"))
    assert "fixture/base" not in naive.run.cases("fail")
    for case in ("order-ascii", "order-case-twins", "order-dotted-i"):
        assert (
            naive.failed[f"fixture/rulings/{case}", "canonical.key-order"]["cause"] == "key order"
        )
    # A culture puts punctuation before letters. By bytes, "_" comes after the capitals.
    hardened = naive.failed["fixture/hardened", "canonical.bytes"]
    assert hardened["cause"] == "key order"
    assert hardened["diff"]["expected"].startswith("Empty")
    assert hardened["diff"]["seen"].startswith("_owner")


def test_elixir_naive_maps_lose_their_order_above_32_keys(tmp_path):
    naive = Naive(tmp_path, "sample-elixir")
    assert "fixture/rulings/order-32-options" in naive.passed
    assert naive.causes["fixture/rulings/order-33-options", "canonical.key-order"] == "key order"
    assert naive.causes["fixture/wide", "canonical.bytes"] == "key order"
    assert "lower-case" in naive.causes["fixture/rulings/controls-all", "canonical.controls"]


def test_clojure_naive_maps_lose_their_order_above_8_keys(tmp_path):
    naive = Naive(tmp_path, "sample-clojure")
    assert "fixture/rulings/order-8-options" in naive.passed
    assert naive.causes["fixture/rulings/order-9-options", "canonical.key-order"] == "key order"
    assert naive.causes["fixture/wide", "canonical.bytes"] == "key order"
    assert "escaped" in naive.causes["fixture/hardened", "canonical.bytes"]
