"""The Python pipe tells an adapter's own bug from the SDK's error, and outlives either."""

import json
import subprocess
import sys

import pytest

from jevparity.files import PIPES

ADAPTER = """
import calling, gc, json, pipe
pipe.serve({
    "hello": lambda _: gc.get_threshold()[0] < 20_000,
    "in the shared code": lambda _: calling.from_pydantic("<html>"),
    "no form in JSON": lambda _: {(1, 2): 3},
    "in a library": lambda _: json.loads("<html>"),
})
"""


@pytest.mark.parametrize(
    ("op", "kind"),
    [("in the shared code", "adapter"), ("no form in JSON", "adapter"), ("in a library", "stray")],
)
def test_each_error_has_its_kind_and_the_next_message_is_answered(op, kind):
    lines = "".join(
        json.dumps({"id": n, "op": name}) + "\n" for n, name in enumerate([op, "hello"])
    )
    command = [sys.executable, "-c", ADAPTER]
    said = subprocess.check_output(command, input=lines, text=True, cwd=PIPES / "python")
    failed, greeted = map(json.loads, said.splitlines())
    assert (failed["error"]["kind"], greeted["ok"]) == (kind, True)
