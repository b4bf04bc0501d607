"""Every sample passes all that it claims, with the reference's bytes, in any locale."""

import subprocess

import pytest

from jevparity.ports.config import load_port
from jevparity.ports.languages import languages
from jevparity.ports.toolchains import search_path
from tests.support import Run, in_locale, jevparity, need_port

SAMPLES = [name for name in languages() if load_port(name).config.sample]
CLAIMS = {
    *("wire", "structured", "canonical", "static", "rules", "host", "guard"),
    *("scenarios", "reuse", "host.durable", "guard.on", "guard.questions", "rules.hysteresis"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_passes_everything_under_the_c_locale(tmp_path, reference, name):
    need_port(name)
    run = Run(tmp_path, name, "--strict", **in_locale("C"))
    [port] = run.report["ports"]
    assert run.status == 0, run.stdout
    assert set(port["hello"]["capabilities"]) == CLAIMS
    assert port["digests"] == reference.report["ports"][0]["digests"]
    for gate in ("canonical.bytes", "static.verdicts", "pathb.inline", "guard.deny-only"):
        assert run.outcomes()[gate] - {"unclaimed"} == {"pass"}
    assert "(our sample)" in run.verdict


@pytest.mark.slow
@pytest.mark.parametrize("name", languages())
def test_a_turkish_locale_changes_nothing(tmp_path, name):
    need_port(name)
    if "tr_TR" not in subprocess.check_output(["locale", "-a"], text=True):
        pytest.skip("the locale tr_TR.UTF-8 is not installed")
    cases = "not (retry/ or timeout/ or deny-only/) or first/judge-ask"
    run = Run(tmp_path, name, "--strict", "-k", cases, **in_locale("tr_TR.UTF-8"))
    assert run.status == 0, run.stdout


@pytest.mark.slow
@pytest.mark.parametrize("name", languages())
def test_init_writes_a_port_that_passes_straight_away(tmp_path, name):
    need_port(name)
    language = languages()[name].names[0]
    written = jevparity("init", "--lang", language, "mine", cwd=tmp_path)
    assert (written.returncode, written.stdout.count("mine/") > 2) == (0, True)
    files = sorted((tmp_path / "mine").rglob("*"))
    cache = {"JEVPARITY_CACHE": str(tmp_path / "cache"), "PATH": search_path(), "PYTHONPATH": ""}
    run = Run(
        tmp_path / "out",
        "mine",
        "-k",
        "fixture/ or static/ or first/judge-ask",
        cwd=tmp_path,
        env=cache,
    )
    assert (run.status, run.report["ports"][0]["name"]) == (0, "mine"), run.stdout
    assert "sample)" not in run.verdict
    assert [
        f for f in sorted((tmp_path / "mine").rglob("*")) if "__pycache__" not in str(f)
    ] == files
    assert "exists already" in jevparity("init", "--lang", language, "mine", cwd=tmp_path).stderr


def test_a_missing_toolchain_names_the_command_and_is_never_a_pass(tmp_path):
    run = Run(
        tmp_path / "out", "sample-go", env={"PATH": str(tmp_path), "JEVPARITY_CACHE": str(tmp_path)}
    )
    assert (run.status, {result["outcome"] for result in run.results}) == (2, {"error"})
    assert "jevparity toolchains --install" in run.stdout
