import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def port(real_run):
    return real_run("toolnexus-python").port


@pytest.mark.parametrize(
    "gate", ["canonical.bytes", "static.verdicts", "pathb.inline", "pathb.halt"]
)
def test_it_keeps_three_gates(port, gate):
    assert {r.outcome for r in port.results if r.requirement == gate} - {"unclaimed"} == {"pass"}


def test_it_breaks_deny_only_in_each_of_its_four_loops(port):
    broken = [
        r.case for r in port.results if (r.requirement, r.outcome) == ("guard.deny-only", "fail")
    ]
    loops = {
        (loop.dialect, loop.streams)
        for loop in port.hello.compositions
        if any(f"/{loop.name}/" in case for case in broken)
    }
    assert loops == {
        (api, streams) for api in ("openai-chat", "anthropic") for streams in (False, True)
    }
