import stat

import pytest

from jevparity.files import replacing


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
