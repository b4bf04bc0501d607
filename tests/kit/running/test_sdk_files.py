import os

import pytest

from jevparity.errors import KitError
from jevparity.running import sdk_files
from tests.support import write_files

pytestmark = pytest.mark.usefixtures("own_cache")


def test_a_settled_file_is_read_once_until_it_changes(tmp_path, monkeypatch):
    write_files(tmp_path, {"a": "one", "b": "one"})
    monkeypatch.setattr(sdk_files, "_SETTLED_NANOSECONDS", -(10**9))
    first, read, unwatched = sdk_files.digests(tmp_path), [], sdk_files.file_digest
    monkeypatch.setattr(sdk_files, "file_digest", lambda path: read.append(path) or unwatched(path))
    assert (sdk_files.digests(tmp_path), read) == (first, [])
    write_files(tmp_path, {"a": "three"})
    assert sdk_files.digests(tmp_path) != first
    assert list(map(os.path.basename, read)) == ["a"]


def test_too_many_files_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sdk_files, "MOST_FILES", 2)
    with pytest.raises(KitError, match="more than 2 files"):
        sdk_files.digests(write_files(tmp_path, dict.fromkeys("abc", "")))
