"""What the kit really sends follows the schema; and an older adapter gets nothing new."""

import json

import jsonschema_rs
import pytest

from jevparity.files import DRIVERS
from jevparity.protocol.messages import OPERATIONS
from jevparity.schemas import violation
from tests.support import ROOT, Run, write_port

pytestmark = pytest.mark.slow
SOME = "not (retry/ or deny-only/ or timeout/ or chunk) or list/last/judge-ask"
# Passes the reference's handshake on, less all that came after suite 1.
AS_IN_SUITE_1 = """
import runpy, sys
adapter = runpy.run_path(sys.argv[1])
said = adapter["hello"]({})
said["capabilities"] = said["capabilities"][: said["capabilities"].index("scenarios")]
del said["other_clients"]
for loop in said["compositions"]:
    loop.pop("durable", None)
operations = {**adapter["OPERATIONS"], "hello": lambda _: said}
adapter["pipe"].serve(operations, adapter["sdk"].ClassifierError)
"""


def sent_to(tmp_path, *adapter):
    """The run, and each line that its adapters were sent."""
    tee = 'tee "sent-$$" | "$0" "$@"'
    port = write_port(tmp_path / "port", "sh", "-c", tee, "{python}", *adapter)
    run = Run(tmp_path / "out", port, "-k", SOME)
    assert run.status == 0, run.stdout
    lines = [line for file in port.glob("sent-*") for line in file.read_bytes().splitlines()]
    return run, [line.decode("ascii") for line in lines]


def small(lines):
    """Validators refuse a lone surrogate, and are slow on the largest messages."""
    return [json.loads(line) for line in lines if len(line) < 5000]


def test_every_message_follows_the_schema_is_ascii_and_hides_its_case(tmp_path):
    run, lines = sent_to(tmp_path, DRIVERS / "reference/adapter.py")
    messages = small(lines)
    assert {violation("protocol#Message", message) for message in messages} == {None}
    assert len({message["op"] for message in messages}) == len(OPERATIONS)
    everything = "".join(lines)
    assert not [case for case in run.cases("pass") if case in everything]


def test_an_adapter_that_claims_nothing_new_is_sent_only_protocol_1_as_released(tmp_path):
    (tmp_path / "old.py").write_text(AS_IN_SUITE_1)
    _, lines = sent_to(tmp_path, tmp_path / "old.py", DRIVERS / "reference/adapter.py")
    released = json.loads((ROOT / "tests/stored/format-1/protocol.json").read_bytes())
    validator = jsonschema_rs.validator_for({"$defs": released["$defs"], "$ref": "#/$defs/message"})
    assert [message for message in small(lines) if not validator.is_valid(message)][:1] == []
