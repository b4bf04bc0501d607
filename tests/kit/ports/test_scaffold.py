import pytest

from jevparity.errors import KitError
from jevparity.files import PIPES
from jevparity.ports.config import load_port
from jevparity.ports.languages import FOLDER, languages
from jevparity.ports.scaffold import scaffold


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
