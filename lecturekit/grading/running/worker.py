"""The process in which a notebook runs. It does as it is asked, and knows no expected value.

Requests and replies are lines of JSON. The grader keeps the time: it interrupts with SIGALRM.
"""

import json
import os
import random
import signal
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO
from unittest.mock import Mock

import numpy as np

from lecturekit.grading.running.standins import Remote
from lecturekit.grading.running.statements import imports_of, split
from lecturekit.grading.sandbox.starting import Entry
from lecturekit.sheets import Sheet
from lecturekit.sheets.attempts import OutOfTime, attempt, defining_names, guarded
from lecturekit.sheets.questions import Question
from lecturekit.sheets.trying import names_used

NO_ALARM = 10**6  # seconds: the alarm is ready to ring, and it is the grader who rings it
STARTS_A_PROGRAM = {"subprocess.Popen", "os.system", "os.exec", "os.fork", "os.posix_spawn"}


def entry(cells: dict[str, str], questions: list[Question]) -> Entry:
    """How to start workers that have loaded what `cells` import and what `questions` forbid."""
    forbidden = sorted({name for question in questions for name in question.forbid})
    return f"{__name__}:preload", [imports_of(cells), forbidden]


def preload(imports: list[str], forbidden: list[str]) -> Callable[..., None]:
    for statement in ["from lecturekit import *", *imports]:
        with suppress(Exception):
            exec(statement, {})
    for name in forbidden:
        with suppress(Exception):
            defining_names(name)
    return lambda *pipes_and_folder: Worker(*pipes_and_folder).serve()


class Worker:
    def __init__(self, requests: BinaryIO, replies: BinaryIO, folder: Path) -> None:
        self._requests, self._replies, self._folder = requests, replies, folder
        self._main = sys.modules["__main__"] = ModuleType("__main__")
        self._namespace = vars(self._main)
        self._namespace.update(get_ipython=Mock(), display=Mock())  # magics do nothing
        self._remote = Remote(self._namespace, self._ask)
        self._depth, self._out = sys.getrecursionlimit(), sys.stdout

    def serve(self) -> None:
        """Say that all is ready, and answer requests until the grader hangs up."""
        Sheet._silent = True
        sys.path.insert(0, str(self._folder))
        sys.addaudithook(_start_no_programs)
        if hasattr(signal, "SIGALRM"):
            signal.signal(signal.SIGALRM, lambda *_: None)
        self._tidy()
        _seed()
        self._ask({"pid": os.getpid()})

    def read(self, cells: dict[str, str], stand_ins: list[str]) -> list[dict[str, Any]]:
        self._statements = split(cells)
        self._stand_ins = {name: self._remote.stand_in(name) for name in stand_ins}
        self._namespace.update(self._stand_ins)
        return [asdict(statement) for statement, _ in self._statements]

    def run(self, index: int) -> list[str]:
        """Run one statement. The reply is empty, or an exception's type and message."""
        try:
            with guarded(None, NO_ALARM):
                exec(self._statements[index][1] or "", self._namespace)
        except OutOfTime:
            return ["OutOfTime", ""]
        except BaseException as error:
            return [type(error).__name__, str(error)[:200]]
        finally:
            self._namespace.update(self._stand_ins)
            self._tidy()
        return []

    def call(self, name: str, args: list[Any] | None, forbid: list[str]) -> dict[str, Any]:
        self._tidy()
        _seed()
        return vars(attempt(self._namespace, name, args, forbid, NO_ALARM))

    def uses(self, name: str) -> list[str]:
        return sorted(names_used(self._namespace, name, [step for step, _ in self._statements]))

    def apply(self, target: str | int, inputs: Any) -> dict[str, Any]:
        with warnings.catch_warnings(action="ignore"):
            return self._remote.apply(target, inputs)

    def _ask(self, message: dict[str, Any]) -> Any:
        """Send a message, and serve the requests that come before its reply."""
        while True:
            self._replies.write(json.dumps(message, default=sorted).encode() + b"\n")
            self._replies.flush()
            if not (line := self._requests.readline()):
                os._exit(0)
            request = json.loads(line)
            if "reply" in request:
                return request["reply"]
            message = {"reply": getattr(self, request.pop("do"))(**request)}

    def _tidy(self) -> None:
        """Undo the settings with which one statement could break all that follow."""
        sys.setrecursionlimit(max(self._depth, sys.getrecursionlimit()))
        sys.settrace(None)
        np.seterr(all="ignore")
        if self._out.closed:
            self._out = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
        sys.stdout = sys.stderr = self._out
        with suppress(OSError):
            os.chdir(self._folder)


def _seed() -> None:
    """Make code that draws without a seed do the same in a regrade, `default_rng()` included."""
    random.seed(0)
    np.random.seed(0)
    np.random.bit_generator.randbits = random.getrandbits  # type: ignore[attr-defined]


def _start_no_programs(event: str, _: object) -> None:
    """Against accidents such as `os.system("pip install …")`. Confinement does not rely on it."""
    if event in STARTS_A_PROGRAM:
        raise PermissionError("no programs are started while a notebook is checked")
