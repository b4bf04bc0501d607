import msgspec
import pytest

from jevparity.errors import KitError
from jevparity.protocol import Hello, read_hello

LOOP = {"name": "loop", "description": "run", "positions": ["first"]}


def hello(**said):
    plain = {"protocol": 1, "sdk": {"name": "x", "version": "1"}, "runtime": "Zig"}
    plain |= {"capabilities": ["host.loop", "guard.hook"], "compositions": [LOOP]}
    return read_hello(msgspec.convert(plain | said, Hello))


def test_an_adapter_of_suite_1_has_what_its_claims_meant_then():
    assert hello().features >= {"host.inline", "guard.scores", "guard.ask", "guard.fail-open"}


def test_a_description_takes_away_what_a_group_would_claim():
    two_bands = {"bands": ["allow", "deny"], "answers": {"allow": 0.1, "deny": 0.9}}
    features = hello(
        capabilities=["host.loop", "host.inline", "guard.hook", "guard.ask"],
        compositions=[LOOP | {"inline": False}],
        guard=two_bands | {"failure_modes": ["closed"]},
    ).features
    assert features.isdisjoint({"host.inline", "guard.scores", "guard.ask", "guard.fail-open"})
    assert "guard.fail-closed" in features


@pytest.mark.parametrize(
    ("said", "complaint"),
    [
        ({"capabilities": ["host.loop", "host.durable"]}, "a composition with durable"),
        ({"compositions": []}, "needs a composition"),
        ({"compositions": [LOOP, LOOP]}, "one name"),
        ({"compositions": [LOOP | {"verdicts": ["allow"]}]}, "must include deny"),
        ({"guard": {"answers": {"allow": "safe"}}}, "one for each of its bands"),
        ({"lacks": {"ordered-map": "none"}}, "did you mean 'ordered-maps'"),
    ],
)
def test_a_handshake_whose_claims_would_go_untested_is_refused(said, complaint):
    with pytest.raises(KitError, match=complaint):
        hello(**said)
