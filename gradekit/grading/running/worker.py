"""The process in which a notebook runs. It never learns an expected value.

Requests and replies are lines of JSON. The grader measures the time, and interrupts the worker with
SIGALRM.
"""

import json
import os
import pickle
import random
import re
import signal
import sys
import warnings
from base64 import b64decode
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from gradekit.grading.running.key_writer import KeyWriter
from gradekit.grading.running.shell import Shell
from gradekit.grading.running.stand_ins import StandIns
from gradekit.grading.running.statements import imports_of, split
from gradekit.grading.sandbox.starting import Entry
from gradekit.sheets import Sheet
from gradekit.sheets.call_answer import attempt, defining_names, is_foreign
from gradekit.sheets.inputs import decode
from gradekit.sheets.notebook_state import preserved
from gradekit.sheets.questions import Question
from gradekit.sheets.recording import Recording
from gradekit.sheets.run_cases import names_used

NO_ALARM = 10**6  # seconds: the alarm is ready to ring, and it is the grader who rings it
RECURSION = 3000  # as in a Jupyter kernel, once it has completed a word
LONGEST_MESSAGE = 5000  # characters of an exception's message
CHOOSES_A_BACKEND = re.compile(r"\buse\(|backend")
STARTS_A_PROGRAM = {"subprocess.Popen", "os.system", "os.exec", "os.fork", "os.posix_spawn"}


def entry(cells: dict[str, str], questions: list[Question], more: Sequence[str] = ()) -> Entry:
    """Say how to start workers that have loaded what `cells` import and what `questions` forbid.

    `more` are further import statements to run in advance.
    """
    forbidden = sorted({name for question in questions for name in question.forbid})
    probes = {str(i): one.probe.source for i, one in enumerate(questions) if one.probe}
    return f"{__name__}:preload", [[*more, *imports_of(cells), *imports_of(probes)], forbidden]


def preload(imports: list[str], forbidden: list[str]) -> Callable[..., None]:
    for statement in imports:
        with suppress(Exception):
            exec(statement, {})
    for name in forbidden:
        with suppress(Exception):
            defining_names(name)
    shell = Shell.start()
    return lambda *pipes_and_folder: Worker(shell, *pipes_and_folder).serve()


class Worker:
    def __init__(self, shell: Shell, requests: BinaryIO, replies: BinaryIO, folder: Path) -> None:
        self._shell, self._requests, self._replies, self._folder = shell, requests, replies, folder
        self._namespace, self._cell = shell.user_ns, 0
        self._calls = StandIns(self._namespace, self._ask, folder)
        self._recording = Recording()
        self._key: KeyWriter | None = None
        self._checking, self._end_of_check = "", ExitStack()  # the answer that is being called

    def serve(self) -> None:
        """Say that all is ready, and answer requests until the grader hangs up."""
        Sheet.recording = self._recording
        os.chdir(self._folder)
        libraries = (i for i, place in enumerate(sys.path) if place.endswith("-packages"))
        sys.path.insert(next(libraries, 0), "")  # where a kernel finds the student's modules
        if hasattr(signal, "SIGALRM"):
            signal.signal(signal.SIGALRM, lambda *_: None)
        self._tidy()
        _seed()
        self._ask({"pid": os.getpid()})

    def read(
        self,
        cells: dict[str, str],
        stand_ins: dict[str, Any],
        given: dict[str, Any],
        key: dict[str, Any] | None,
    ) -> list[dict[str, Any]]:
        """Take a notebook, and return its statements. With a `key`, the notebook is a solution."""
        if key:
            self._key = KeyWriter(**key)
            self._recording.on_declaration, self._shell.is_trusted = self._key.write, True
        else:
            sys.addaudithook(_start_no_programs)
        if any(CHOOSES_A_BACKEND.search(cell) for cell in cells.values()):
            self._shell.open_no_windows()
        self._statements = split(cells, self._shell.transform_cell)
        self._stand_ins, self._recording.given = stand_ins, given
        self._calls.install(stand_ins)
        return [vars(statement) for statement, _ in self._statements]

    def run(self, index: int, ready: bool, values: dict[str, str]) -> dict[str, Any]:
        """Run one statement. The reply tells which checks it asked for, and of any exception.

        Afterwards, the pickled `values` replace the variables of those names.
        """
        self._start_checking("")
        statement, code = self._statements[index]
        if statement.cell != self._cell and "IPython.extensions.autoreload" in sys.modules:
            self._shell.run_cell("pass")  # it acts between cells
        self._cell, self._recording.ready, self._recording.checked = statement.cell, ready, set()
        if self._key:
            self._key.cell = statement.cell - 1
        error = self._shell.run_statement(
            code, f"<ipython-input-{self._cell}-{hash(code.source):x}>"
        )
        self._calls.install(self._stand_ins)
        error = self._replace(values) or error
        self._tidy()
        checked = {*map(str, self._recording.checked)}
        if error is None:
            return {"checked": checked}
        message = str(error.msg if isinstance(error, SyntaxError) else error)[:LONGEST_MESSAGE]
        return {"checked": checked, "error": [type(error).__name__, message, is_foreign(error)]}

    def call(
        self, name: str, args: list[Any] | None, forbid: list[str], probe: Any
    ) -> dict[str, Any]:
        self._tidy()
        self._start_checking(name)
        self._recording.ready = True
        return vars(attempt(self._namespace, name, args, forbid, NO_ALARM, decode(probe)))

    def uses(self, name: str, position: int) -> set[str]:
        return names_used(self._namespace, name, [step for step, _ in self._statements[:position]])

    def apply(self, target: str | int, inputs: Any) -> dict[str, Any]:
        with warnings.catch_warnings(action="ignore"):
            return self._calls.apply(target, inputs)

    def _start_checking(self, name: str) -> None:
        """Undo what checking the last answer did to the notebook, before `name` is checked."""
        if name != self._checking:
            self._end_of_check.close()
            self._checking = name
            if name:
                self._end_of_check.enter_context(preserved(self._namespace, name))

    def _replace(self, values: dict[str, str]) -> ImportError | None:
        for name, value in values.items():
            try:
                self._namespace[name] = pickle.loads(b64decode(value))
            except Exception:  # as when it needs a class that only the solution defines
                return ImportError(f"a correct `{name}` could not be put in place of the student's")
        return None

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
        sys.setrecursionlimit(max(RECURSION, sys.getrecursionlimit()))
        if getattr(sys.stdout, "closed", False):
            sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
        with suppress(OSError):  # a module may have been written since the folder was listed
            sys.path_importer_cache.pop(os.getcwd(), None)


def _seed() -> None:
    """Make code that draws without a seed do the same in a regrade, `default_rng()` included."""
    chance = int(os.environ["PYTHONHASHSEED"])
    random.seed(chance)
    np.random.seed(chance)
    # A generator of its own, or a notebook's `random.seed` would seed `default_rng()` as well.
    entropy = random.Random(chance)
    np.random.bit_generator.randbits = entropy.getrandbits  # type: ignore[attr-defined]


def _start_no_programs(event: str, _: object) -> None:
    """Stop accidents such as `os.system("pip install …")`. Confinement does not rely on this."""
    if event in STARTS_A_PROGRAM:
        raise PermissionError("no programs are started while a notebook is checked")
