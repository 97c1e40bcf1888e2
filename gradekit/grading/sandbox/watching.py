"""Talk to a worker and enforce its limits. Its replies are checked, and never trusted."""

import json
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Any

import psutil

from gradekit.errors import SheetError
from gradekit.grading.limits import MB, MESSAGE, SCRATCH, Allowance

TICK = 0.05  # seconds between two looks at a worker
GRACE = 0.25  # seconds from the interruption to the kill
DEEPEST = 200  # levels of nesting in a message
DIED = "ended the Python process"
LOST = "was killed from outside, as when the machine runs out of memory"
# The exit codes after the Task Manager, psutil and PowerShell; or after SIGKILL and SIGTERM.
KILLED = (1, 15, 2**32 - 1) if os.name == "nt" else (-9, -15)


class Stopped(Exception):
    """The worker is gone. The message says what its code did, as in "did not finish in 5 s"."""


class Exceeded(Stopped):
    """It needed more memory or room than the grader gives, and Jupyter has no such limit."""


class Lost(Stopped):
    """It was killed from outside, as when the machine runs out of memory."""


class Child:
    def __init__(
        self,
        pipes: tuple[IO[bytes], IO[bytes]],
        scratch: Path,
        memory: int,
        release: Callable[[], int],
    ) -> None:
        """`release` waits for the end of the process, and returns its exit code."""
        (self._requests, self._replies), self._scratch, self._memory = pipes, scratch, memory
        self._release, self._closed = cache(release), threading.Event()
        self._turn: tuple[Allowance, bool] | None = None  # a new tuple for each exchange
        self._latest, self._cause = Allowance(float("inf")), Stopped(DIED)
        hello = json.loads(self._replies.readline() or "{}")
        if "pid" not in hello:
            if self._hang_up() in KILLED:
                raise Lost(LOST)
            cause = hello.get("failure", "it ended at once")
            raise SheetError(f"A process for the notebook could not start: {cause}.")
        self._process = psutil.Process(hello["pid"])
        self._memory_at_start = self._process.memory_info().rss
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def exchange(self, message: dict[str, Any], allowance: Allowance, gently: bool) -> Any:
        """Send a message and return the next one. Past the allowance, `gently` interrupts first."""
        self._latest, self._turn = allowance, (allowance, gently and hasattr(signal, "SIGALRM"))
        try:
            self._requests.write(json.dumps(message).encode() + b"\n")
            self._requests.flush()
            line = self._replies.readline(MESSAGE)
            if len(line) == MESSAGE:
                raise Stopped(f"sent back more than {MESSAGE // MB} MB")
            return _parsed(line.decode("ascii"))
        except (OSError, ValueError, RecursionError):
            raise self._why_it_ended() from None
        finally:
            self._turn = None

    def memory(self) -> int:
        """Return the bytes of memory that the notebook has taken."""
        with suppress(psutil.Error):
            return self._process.memory_info().rss - self._memory_at_start
        return 0

    def close(self) -> None:
        self._closed.set()
        self.kill()
        self._watcher.join()
        self._hang_up()

    def kill(self) -> None:
        with suppress(psutil.Error):
            self._process.kill()

    def _why_it_ended(self) -> Stopped:
        deadline = time.monotonic() + GRACE  # its pipes close a moment before it has ended
        with suppress(psutil.Error):
            while self._process.status() != psutil.STATUS_ZOMBIE:
                if time.monotonic() > deadline:
                    return self._cause
                time.sleep(0.005)
        self._closed.set()
        return Lost(LOST) if str(self._cause) == DIED and self._release() in KILLED else self._cause

    def _hang_up(self) -> int:
        for pipe in self._requests, self._replies:
            with suppress(OSError):
                pipe.close()
        return self._release()

    def _watch(self) -> None:
        """Charge the worker's time to the allowance in force, and enforce all limits."""
        with suppress(psutil.Error):
            before, earlier_turn, interrupted = sum(self._process.cpu_times()[:2]), None, None
            while not self._closed.wait(TICK):
                now, turn, allowance = sum(self._process.cpu_times()[:2]), self._turn, self._latest
                if now - before > TICK / 20:  # macOS counts even the moments between two sleeps
                    allowance.spent += now - before
                elif turn and turn is earlier_turn:
                    allowance.spent += TICK if self._is_idle() else TICK / 20
                before, earlier_turn = now, turn
                if cause := self._excess(turn):
                    self._cause = cause
                    self._process.kill()
                elif turn and turn[1] and turn[0].used_up and turn is not interrupted:
                    interrupted = turn
                    self._process.send_signal(signal.SIGALRM)

    def _is_idle(self) -> bool:
        """Return whether it sleeps, and does not wait for a core or a disk. Only Linux tells."""
        waiting = psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP
        return not psutil.LINUX or self._process.status() not in waiting

    def _excess(self, turn: tuple[Allowance, bool] | None) -> Stopped | None:
        if turn:
            allowance, gently = turn
            if allowance.spent > allowance.seconds + (GRACE if gently else 0):
                return Stopped(allowance.complaint)
        if self.memory() > self._memory:
            return Exceeded(f"used more than {self._memory // MB} MB of memory")
        if _is_full(self._scratch):
            return Exceeded(f"wrote more than {SCRATCH // MB} MB of files")
        return None


def _is_full(folder: Path) -> bool:
    size, waiting = 0, [str(folder)]
    while waiting and size <= SCRATCH:
        try:
            for entry in list(os.scandir(waiting.pop())):
                size += max(entry.stat().st_size, 16384)  # so that their number is limited too
                waiting += [entry.path] if entry.is_dir() else []
        except FileNotFoundError:
            continue
        except OSError:  # a folder too deep or too closed to be measured
            return True
    return size > SCRATCH


def _parsed(line: str) -> Any:
    """Parse a message. Most have too few brackets and no escape that `_checked` could object to."""
    is_plain = line.count("[") + line.count("{") <= DEEPEST and "\\u" not in line
    return json.loads(line) if is_plain else _checked(json.loads(line))


def _checked(data: Any, depth: int = 0) -> Any:
    """Refuse deeply nested data, and replace text that is not Unicode."""
    if depth > DEEPEST:
        raise Stopped("returned something too deeply nested")
    if isinstance(data, list):
        return [_checked(item, depth + 1) for item in data]
    if isinstance(data, dict):
        return {_checked(key): _checked(item, depth + 1) for key, item in data.items()}
    return data.encode(errors="replace").decode() if isinstance(data, str) else data
