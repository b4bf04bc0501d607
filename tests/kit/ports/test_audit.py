import pytest

from jevparity.errors import KitError
from jevparity.ports import audit
from jevparity.results import PortReport, Result, Source
from tests.support import write_files

ENTRY = """
[[faults]]
requirement = "retry.statuses"
causes = ["too few", "too many"]
reason = "It has its own list."
where = "client.py, send"
"""


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setattr(audit, "DRIVERS", tmp_path)

    def read(text):
        write_files(tmp_path, {"acme/audit.toml": text})
        return audit.read_audit("acme")

    return read


def test_a_failure_is_matched_on_requirement_and_cause_in_any_case(read):
    results = [
        Result("one", "retry.statuses", "MUST", "fail", "too few"),
        Result("another", "retry.statuses", "MUST", "fail", "too few"),
        Result("one", "retry.budget", "MUST", "fail", "too many"),
        Result("third", "retry.statuses", "MUST", "fail", "another body"),
        Result("fourth", "retry.statuses", "MUST", "unclaimed", "too many"),
    ]
    port = PortReport(
        name="acme", source=Source("here"), rerun=[], planned=5, finished=True, results=results
    )
    found = read(ENTRY)
    assert found.unexplained(port) == [
        ("retry.budget", "too many"),
        ("retry.statuses", "another body"),
    ]
    assert found.stale(port) == [("retry.statuses", "too many")]
    assert [found.faults[0].explains(result) for result in results[:4]] == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("retry.statuses", "retry.status", "retry.status"),
        ("client.py, send", "", "where"),
        ("own list", r"own\nlist", "reason"),
        ('"too few", "too many"', "", "causes"),
    ],
)
def test_an_entry_that_says_too_little_is_refused(read, old, new, named):
    with pytest.raises(KitError, match=named):
        read(ENTRY.replace(old, new))


def test_the_real_sdks_are_the_drivers_of_published_releases():
    names = audit.real_sdks()
    assert "toolnexus-python" in names
    assert not [name for name in names if name == "reference" or name.startswith("sample-")]


@pytest.mark.parametrize("name", audit.real_sdks())
def test_no_cause_has_two_entries_in_a_bundled_audit(name):
    faults = audit.read_audit(name).faults
    listed = [(fault.requirement, cause) for fault in faults for cause in fault.causes]
    assert len(listed) == len(set(listed))
