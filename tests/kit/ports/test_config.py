import pytest

from jevparity.errors import KitError
from jevparity.ports.config import load_port, load_ports
from tests.support import write_port


def test_with_no_port_named_it_is_the_one_here_or_else_the_reference(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [port.config.name for port in load_ports([])] == ["reference"]
    write_port(tmp_path, "true", name="mine")
    assert [port.config.name for port in load_ports([])] == ["mine"]
    assert [port.config.name for port in load_ports(["reference"])] == ["reference"]
    (tmp_path / "port.toml").write_text("name = ")
    with pytest.raises(KitError, match="not valid TOML"):
        load_ports([])


def test_a_mistyped_sdk_path_is_refused(tmp_path):
    write_port(tmp_path, "true", extra='[sdk]\npath = "../scr"')
    with pytest.raises(KitError, match=r"sdk\.path: '\.\./scr' does not exist"):
        load_port(str(tmp_path))
