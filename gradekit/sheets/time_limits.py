"""Interrupt an answer that runs for too long, in the process that runs it."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

REPEAT = 0.05  # seconds from one alarm to the next


class OutOfTime(BaseException):
    """Not an Exception, so that an answer's `except Exception` does not swallow it."""


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Raise OutOfTime after `seconds`. Only the main thread can be interrupted.

    The alarm repeats, since a bare `except` swallows it, and so do some of NumPy's routines.
    """
    if not seconds or threading.current_thread() is not threading.main_thread():
        yield
        return
    has_rung = False

    def ring(*_: object) -> None:
        nonlocal has_rung
        has_rung = True
        if not isinstance(sys.exception(), OutOfTime):  # do not interrupt the clean-up
            raise OutOfTime

    has_timer = hasattr(signal, "setitimer")
    alarm = signal.SIGALRM if has_timer else signal.SIGTERM
    handler = signal.signal(alarm, ring)
    try:
        with _system_timer(seconds) if has_timer else _thread_timer(seconds, alarm):
            yield
            if has_rung:  # the answer swallowed the alarm, so its result cannot be trusted
                raise OutOfTime
    finally:
        signal.signal(alarm, handler)


@contextmanager
def _system_timer(seconds: float) -> Iterator[None]:
    signal.setitimer(signal.ITIMER_REAL, seconds, REPEAT)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


@contextmanager
def _thread_timer(seconds: float, alarm: signal.Signals) -> Iterator[None]:
    """Imitate a timer on Windows, which has none. This one cannot cut a `time.sleep` short."""
    stopped = threading.Event()

    def count_down() -> None:
        wait = seconds
        while not stopped.wait(wait):
            _thread.interrupt_main(alarm)
            wait = REPEAT

    timer = threading.Thread(target=count_down, daemon=True)
    timer.start()
    try:
        yield
    finally:
        stopped.set()
        timer.join()
