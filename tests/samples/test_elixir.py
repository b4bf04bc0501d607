"""Elixir's JSON, on maps that are trusted to be sorted, fails for the right reasons."""

from tests.support import Run, need_port


def test_naive_maps_lose_their_order_above_32_keys(tmp_path):
    need_port("sample-elixir")
    run = Run(tmp_path, "sample-elixir", "-k", "fixture/", env={"SAMPLE_ENCODER": "naive"})
    failed = {
        (result["case"], result["requirement"]): result["cause"]
        for result in run.results
        if result["outcome"] == "fail"
    }

    assert run.status == 1
    assert not run.cases("error")
    assert "fixture/rulings/order-32-options" in run.cases("pass") - run.cases("fail")
    assert failed["fixture/rulings/order-33-options", "canonical.key-order"] == "key order"
    assert failed["fixture/wide", "canonical.bytes"] == "key order"
    assert "lower-case" in failed["fixture/rulings/controls-all", "canonical.controls"]
