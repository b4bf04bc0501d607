"""data.json, on maps sorted with `(into {} (sort ...))`, fails for the right reasons."""

from tests.support import Run, need_port


def test_naive_maps_lose_their_order_above_8_keys(tmp_path):
    need_port("sample-clojure")
    run = Run(tmp_path, "sample-clojure", "-k", "fixture/", env={"SAMPLE_ENCODER": "naive"})
    failed = {
        (result["case"], result["requirement"]): result["cause"]
        for result in run.results
        if result["outcome"] == "fail"
    }

    assert run.status == 1
    assert not run.cases("error")
    assert "fixture/rulings/order-8-options" in run.cases("pass") - run.cases("fail")
    assert failed["fixture/rulings/order-9-options", "canonical.key-order"] == "key order"
    assert failed["fixture/wide", "canonical.bytes"] == "key order"
    assert "escaped" in failed["fixture/hardened", "canonical.bytes"]
