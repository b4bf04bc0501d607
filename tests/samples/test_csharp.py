"""The suite catches what C#'s default string order does to the canonical form."""

import pytest

from tests.support import Run, need_port


@pytest.mark.parametrize("locale", ["C", "tr_TR.UTF-8"])
def test_the_default_comparer_fails_for_cultural_order(tmp_path, locale):
    need_port("sample-csharp")
    run = Run(
        tmp_path,
        "sample-csharp",
        "-k",
        "fixture/",
        env={"SAMPLE_ENCODER": "naive", "LC_ALL": locale},
    )
    failed = {(r["case"], r["requirement"]): r for r in run.results if r["outcome"] == "fail"}

    assert run.status == 1
    assert not run.cases("error")
    assert all(name.startswith("canonical.") for name in run.requirements("fail"))
    assert "fixture/base" not in run.cases("fail")
    for case in ("order-ascii", "order-case-twins", "order-dotted-i"):
        assert failed[f"fixture/rulings/{case}", "canonical.key-order"]["cause"] == "key order"
    # A culture puts punctuation before letters. By bytes, "_" comes after the capitals.
    hardened = failed["fixture/hardened", "canonical.bytes"]
    assert hardened["cause"] == "key order"
    assert hardened["diff"]["expected"].startswith("Empty")
    assert hardened["diff"]["seen"].startswith("_owner")
