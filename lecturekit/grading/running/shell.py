"""IPython as a Jupyter kernel has it, but with nothing to show and no programs to start."""

import __future__

import asyncio
import linecache
import sys
import threading
from contextlib import suppress
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from lecturekit.grading.running.statements import Code


class Shell(InteractiveShell):
    @classmethod
    def start(cls) -> "Shell":
        shell = cls.instance(config=Config(HistoryManager={"enabled": False}))
        shell.display_formatter.format = lambda *_, **__: ({}, {})  # type: ignore
        shell.compile.flags |= __future__.annotations.compiler_flag  # a wrong hint costs nothing
        shell.loop_runner = _Loop().run_until_complete
        return shell

    def run_statement(self, code: Code, label: str) -> BaseException | None:
        """Run one statement, and return what it raised, even inside a magic that hides errors."""
        if isinstance(code.node, SyntaxError):
            return code.node
        self._error: BaseException | None = None
        linecache.cache[label] = (len(code.source), None, code.source.splitlines(True), label)
        running = self.run_ast_nodes([code.node], label, "none", self.compile)
        if "await" in code.source or "async" in code.source:
            self.loop_runner(running)
        else:
            with suppress(StopIteration):
                running.send(None)
        return self._error

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        self._error = sys.exception()

    showsyntaxerror = showtraceback

    def system(self, cmd: str) -> None:
        """`!command` does nothing. If it was to make a file, reading that will tell."""

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> None:
        raise PermissionError("no programs are started while a notebook is checked")

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        return None, "agg"


class _Loop(asyncio.BaseEventLoop):
    """An event loop for `await`. The usual one needs a socket, which a worker cannot have."""

    def __init__(self) -> None:
        super().__init__()
        self._selector, self._woken = self, threading.Event()

    def select(self, timeout: float | None) -> None:
        self._woken.wait(timeout)
        self._woken.clear()

    def _write_to_self(self) -> None:
        self._woken.set()

    def _process_events(self, events: None) -> None:
        pass
