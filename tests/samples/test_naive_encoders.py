"""With its language's naive encoder, each sample fails as its language/naive.toml says."""

from fnmatch import fnmatchcase

import msgspec
import pytest

from jevparity.files import DRIVERS, read_toml
from jevparity.ports.config import load_port
from jevparity.ports.languages import FOLDER, languages
from tests.support import Run, in_locale, need_port

pytestmark = pytest.mark.slow


class Failure(msgspec.Struct, forbid_unknown_fields=True):
    """`cause` is a glob. `expected` and `seen` are how the two sides of the diff start."""

    case: str
    requirement: str
    cause: str
    expected: str = ""
    seen: str = ""
    evidence: str = ""


class Naive(msgspec.Struct, forbid_unknown_fields=True):
    fails: list[Failure]
    fails_nothing_else: bool = False
    fails_only_within: str = ""
    passes: list[str] = []
    locales: list[str] = msgspec.field(default_factory=lambda: ["C"])


NAIVE = {
    driver: msgspec.convert(read_toml(DRIVERS / driver / FOLDER / "naive.toml"), Naive)
    for driver in languages()
    if load_port(driver).config.sample
}


@pytest.mark.parametrize(
    ("driver", "locale"), [(driver, locale) for driver in NAIVE for locale in NAIVE[driver].locales]
)
def test_a_naive_encoder_fails_for_the_right_requirement_and_cause(tmp_path, driver, locale):
    need_port(driver)
    naive = NAIVE[driver]
    run = Run(tmp_path, driver, "-k", "fixture/", **in_locale(locale, SAMPLE_ENCODER="naive"))
    assert run.status == 1
    assert not run.cases("error")
    assert set(naive.passes) <= run.cases("pass") - run.cases("fail")
    assert all(name.startswith(naive.fails_only_within) for name in run.requirements("fail"))

    failed = {(r["case"], r["requirement"]): r for r in run.results if r["outcome"] == "fail"}
    if naive.fails_nothing_else:
        on_purpose = {key for key, result in failed.items() if not result.get("incidental")}
        assert on_purpose == {(failure.case, failure.requirement) for failure in naive.fails}
    for failure in naive.fails:
        result = failed[failure.case, failure.requirement]
        assert fnmatchcase(result["cause"], failure.cause)
        if failure.expected or failure.seen:
            assert result["diff"]["expected"].startswith(failure.expected)
            assert result["diff"]["seen"].startswith(failure.seen)
        if failure.evidence:
            assert any(failure.evidence in text for _, text in result["evidence"])
