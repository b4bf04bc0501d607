"""The suite catches what JSON.stringify of a sorted object does to the canonical form."""

from tests.support import Run, need_port


def test_a_sorted_object_fails_for_integer_like_keys(tmp_path):
    need_port("sample-js")
    run = Run(tmp_path, "sample-js", "-k", "fixture/", env={"SAMPLE_ENCODER": "naive"})
    failed = {(r["case"], r["requirement"]): r for r in run.results if r["outcome"] == "fail"}

    assert run.status == 1
    assert not run.cases("error")
    by_unit = "key order: by UTF-16 unit, not code point"
    assert {place: result["cause"] for place, result in failed.items()} == {
        ("fixture/rulings/order-ascii", "canonical.key-order"): "key order",
        ("fixture/rulings/order-question-keys", "canonical.key-order"): "key order",
        ("fixture/rulings/astral-options", "canonical.astral-order"): by_unit,
        ("fixture/rulings/astral-question-keys", "canonical.astral-order"): by_unit,
    }
    diff = failed["fixture/rulings/order-ascii", "canonical.key-order"]["diff"]
    assert diff["expected"].startswith('10":')
    assert diff["seen"].startswith('2":')
