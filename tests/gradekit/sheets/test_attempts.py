"""A call that runs out of time is stopped, and leaves no alarm behind."""

import signal
import sys
import time
from contextlib import suppress

import pytest

from gradekit.sheets.call_answer import attempt


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="Windows cannot interrupt a sleep")
@pytest.mark.parametrize("afterwards", [0, 3], ids=["and returns", "and goes on"])
def test_an_answer_that_swallows_the_alarm_is_out_of_time(afterwards):
    finished = []

    def answer():
        with suppress(BaseException):
            time.sleep(3)
        time.sleep(afterwards)
        finished.append(afterwards)
        return 1

    before = signal.getsignal(signal.SIGALRM), sys.getprofile()
    outcome = attempt({"f": answer}, "f", [], forbid=["sklearn"], seconds=0.5)
    assert (outcome.kind, outcome.value) == ("limit", "did not finish in 0.5 s")
    assert 3 not in finished
    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)
    assert (signal.getsignal(signal.SIGALRM), sys.getprofile()) == before
