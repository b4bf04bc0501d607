import stat

import pytest

from jevparity.errors import KitError
from jevparity.files import read_json_bytes, read_text, replacing


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("kept", [0o600, 0o664, 0o755, 0o444])
def test_a_replaced_file_keeps_its_mode_and_its_draft_shows_no_more(tmp_path, kept):
    file = tmp_path / "known.toml"
    file.write_bytes(b"old")
    file.chmod(kept)
    with replacing(file) as stream:
        assert [mode(path) for path in tmp_path.iterdir()] == [kept, kept]
        stream.write(b"new")
    assert (file.read_bytes(), mode(file)) == (b"new", kept)


def test_a_new_file_gets_the_usual_mode(tmp_path):
    (tmp_path / "usual").touch()
    with replacing(tmp_path / "new") as stream:
        stream.write(b"new")
    assert mode(tmp_path / "new") == mode(tmp_path / "usual")


def test_a_write_that_fails_leaves_the_old_file_and_no_draft(tmp_path):
    file = tmp_path / "known.toml"
    file.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(file) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_text_loses_its_byte_order_mark_and_its_carriage_returns(tmp_path):
    (tmp_path / "file").write_bytes("\ufeffé\r\nb\rc\n".encode())
    assert read_text(tmp_path / "file") == "é\nb\nc\n"


@pytest.mark.parametrize("padding", range(4))
def test_large_json_is_read_wherever_its_characters_fall(tmp_path, padding):
    content = f'"{"a" * padding}{"😀" * 600_000}"'.encode()
    (tmp_path / "file").write_bytes("\ufeff".encode() + content)
    assert read_json_bytes(tmp_path / "file") == content


@pytest.mark.parametrize("read", [read_text, read_json_bytes])
@pytest.mark.parametrize("ending", [b'\xe9"', b"\xf0\x9f"])
def test_a_byte_that_is_not_utf8_is_named_however_far_in(tmp_path, read, ending):
    (tmp_path / "file").write_bytes(b'"' + b"a" * 3_000_000 + ending)
    with pytest.raises(KitError, match="not UTF-8 at byte 3000001;"):
        read(tmp_path / "file")
