import os
import subprocess
import sys

import pytest

from jevparity.running.cores import as_batch_work

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="SCHED_BATCH is Linux's")


def test_children_are_batch_work_and_the_caller_is_left_as_it_was():
    before = os.sched_getscheduler(0)
    with as_batch_work():
        asking = [sys.executable, "-c", "import os; print(os.sched_getscheduler(0))"]
        childs_policy = int(subprocess.check_output(asking))
    assert childs_policy == (os.SCHED_BATCH if before == os.SCHED_OTHER else before)
    assert os.sched_getscheduler(0) == before


def test_a_sandbox_that_refuses_stops_nothing(monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "sched_setscheduler", refuse)
    before = os.sched_getscheduler(0)
    with as_batch_work():
        assert os.sched_getscheduler(0) == before
