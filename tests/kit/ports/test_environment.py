import os
import pwd
import ssl
import tempfile

import pytest

from jevparity.errors import KitError
from jevparity.ports.environment import adapter_environment, build_environment, cache_folder
from jevparity.ports.redaction import Redactor
from tests.support import Run, write_files

HOSTILE = {
    "CI_JOB_STAGE": "evaluate",
    "A_ROW_OF_D3": "requestParams",
    "AUTH_MODE": "model",
    "JEVPARITY_UNSET": "set after all",
    "JEVPARITY_ROTATED": "early",
    "PYTHONWARNINGS": "error",
    "PYTHONOPTIMIZE": "2",
    "PYTHONSAFEPATH": "1",
    "PYTHONDEVMODE": "1",
    "PYTHONINTMAXSTRDIGITS": "640",
    "PYTHONWARNDEFAULTENCODING": "1",
    "PYTHONUTF8": "0",
    "PYTHONCOERCECLOCALE": "0",
    "LC_ALL": "POSIX",
    "SSL_CERT_FILE": "/no/such/file",
}


@pytest.mark.slow
def test_no_variable_changes_a_verdict(tmp_path, reference):
    run = Run(tmp_path, "reference", env=HOSTILE)
    assert (run.status, run.results) == (0, reference.results)


def test_an_adapter_gets_no_switch_and_keeps_what_finds_its_code(monkeypatch):
    switches = ["JEVPARITY_UNSET", "PYTHONOPTIMIZE", "NODE_OPTIONS", "JAVA_TOOL_OPTIONS", "LC_ALL"]
    kept = ["PYTHONPATH", "PYTHON_VERSION", "NODE_PATH", "JAVA_HOME", "SAMPLE_ENCODER"]
    for name in (*switches, *kept):
        monkeypatch.setenv(name, "x")
    assert adapter_environment().keys() & {*switches, *kept} == set(kept)
    assert "JAVA_TOOL_OPTIONS" in build_environment()


@pytest.mark.parametrize("home", [None, "/dev/null", "relative"])
def test_with_no_home_the_cache_is_a_private_temporary_folder(tmp_path, monkeypatch, home):
    def no_such_user(uid):
        raise KeyError(uid)

    for name in ("HOME", "XDG_CACHE_HOME", "JEVPARITY_CACHE"):
        monkeypatch.delenv(name, raising=False)
    if home:
        monkeypatch.setenv("HOME", home)
    monkeypatch.setattr(pwd, "getpwuid", no_such_user)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    cache = cache_folder()
    assert (cache.parent, cache.stat().st_mode & 0o777) == (tmp_path, 0o700)
    assert os.path.isdir(build_environment()["HOME"])
    assert Redactor({})("a ~ b") == "a ~ b"
    cache.rmdir()
    cache.symlink_to(tmp_path)
    with pytest.raises(KitError, match="not your own"):
        cache_folder()


@pytest.mark.parametrize("files", [["ca-bundle.crt"], ["ca-bundle.crt", "5ed36f99.0"]])
def test_an_adapter_looks_certificates_up_only_in_an_indexed_folder(tmp_path, monkeypatch, files):
    write_files(tmp_path, dict.fromkeys(files, ""))
    paths = ssl.get_default_verify_paths()._replace(openssl_capath=str(tmp_path))
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: paths)
    monkeypatch.setenv("SSL_CERT_DIR", "the user's own")
    expected = str(tmp_path) if len(files) > 1 else None
    assert adapter_environment().get("SSL_CERT_DIR") == expected
