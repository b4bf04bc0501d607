"""Jackson, with sorted keys and numbers held as doubles, fails for the right reasons."""

from tests.support import Run, need_port


def test_naive_jackson_writes_zero_as_a_fraction(tmp_path):
    need_port("sample-java")
    run = Run(tmp_path, "sample-java", "-k", "fixture/", env={"SAMPLE_ENCODER": "naive"})
    failed = {
        (result["case"], result["requirement"]): result["cause"]
        for result in run.results
        if result["outcome"] == "fail"
    }

    assert run.status == 1
    assert not run.cases("error")
    assert "fixture/base" in run.cases("pass") - run.cases("fail")
    assert failed["fixture/numbers", "state.values"] == "an integer was written as a fraction"
    [numbers] = (r for r in run.results if r["case"] == "fixture/numbers" and "cause" in r)
    assert any("0.0" in text for _, text in numbers["evidence"])
    assert "UTF-16" in failed["fixture/rulings/astral-options", "canonical.astral-order"]
    assert "lower-case" in failed["fixture/rulings/controls-all", "canonical.controls"]
    assert "escaped" in failed["fixture/rulings/raw-emoji", "canonical.unescaped"]
