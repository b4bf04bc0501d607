import pytest

from jevparity.errors import KitError
from jevparity.files import DRIVERS, PIPES
from jevparity.ports.config import load_port
from jevparity.ports.languages import FOLDER, every_language, languages
from jevparity.ports.scaffold import scaffold, scaffold_client
from tests.support import Run, jevparity, need_programs


@pytest.mark.parametrize("driver", languages())
def test_a_new_port_has_its_own_pipe_and_names_nothing_outside_its_folder(tmp_path, driver):
    assert scaffold(driver, tmp_path / "mine")
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert len([file for file in files if file.stem.lower() == "pipe"]) == 1
    assert [file for file in files if f"../{PIPES.name}" in file.read_text("utf-8")] == []
    assert not (tmp_path / "mine" / FOLDER).exists()
    config = load_port(str(tmp_path / "mine")).config
    assert (config.name, config.sample) == ("mine", False)
    assert "PYTHONPATH" not in config.env


def test_nothing_is_written_if_even_the_pipe_is_there_already(tmp_path):
    (tmp_path / "pipe.py").write_text("mine")
    with pytest.raises(KitError, match="exists already"):
        scaffold("reference", tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


EVERY_NAME = [language.names[0] for language in every_language().values()]


@pytest.mark.parametrize("folder", every_language(), ids=EVERY_NAME)
def test_a_client_gets_a_short_adapter_the_pipe_unchanged_and_no_sample(tmp_path, folder):
    places = scaffold_client(folder, tmp_path)
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    [adapter] = [f for f in files if f.stem.lower() == "adapter" and f.suffix != ".csproj"]
    [pipe] = [file for file in files if file.stem.lower() == "pipe"]
    assert len(adapter.read_text("utf-8").splitlines()) < 80
    assert len(files) <= 6
    assert pipe.read_bytes() in (original.read_bytes() for original in DRIVERS.rglob(pipe.name))
    assert places and not any(place.startswith(str(pipe)) for place in places)
    assert load_port(str(tmp_path)).config.profiles == ["client"]


@pytest.mark.slow
@pytest.mark.parametrize("name", EVERY_NAME)
def test_a_new_client_builds_and_is_an_error_until_it_calls_an_sdk(tmp_path, name):
    assert jevparity("init", "--lang", name, "--profile", "client", tmp_path / "a").returncode == 0
    need_programs(*load_port(str(tmp_path / "a")).config.programs)
    run = Run(tmp_path / "out", tmp_path / "a", "-k", "decode/values/awkward-names")
    assert run.report["ports"][0]["hello"], run.stdout
    assert {result["outcome"] for result in run.results} == {"error"}


def test_another_profile_gets_the_sample_where_the_language_has_one(tmp_path):
    profiles = ["--profile", "guard", "--profile", "client"]
    assert jevparity("init", "--lang", "go", *profiles, tmp_path / "go").returncode == 0
    assert load_port(str(tmp_path / "go")).config.profiles == ["client", "guard"]
    refused = jevparity("init", "--lang", "rust", *profiles, tmp_path / "rust")
    assert (refused.returncode, (tmp_path / "rust").exists()) == (2, False)
    assert "Rust has no sample" in refused.stderr
