import pytest

from tests.support import Run


@pytest.fixture
def own_cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("JEVPARITY_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def short_run(tmp_path_factory):
    """A run of one case on the reference."""
    return Run(tmp_path_factory.mktemp("short"), "reference", "-k", "fixture/base")
