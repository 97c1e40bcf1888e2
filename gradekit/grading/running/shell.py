"""IPython as a Jupyter kernel has it, but with nothing to show and no programs to start."""

import __future__

import ast
import asyncio
import linecache
import sys
import threading
from contextlib import suppress
from types import FrameType
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from gradekit.grading.running.statements import Code
from gradekit.sheets.call_answer import is_foreign


class Shell(InteractiveShell):
    is_trusted = False  # it runs the instructor's solution, which may start programs

    @classmethod
    def start(cls) -> "Shell":
        shell = cls.instance(config=Config(HistoryManager={"enabled": False}))
        shell.display_formatter.format = lambda *_, **__: ({}, {})  # type: ignore
        shell.loop_runner = _Loop().run_until_complete
        return shell

    def run_statement(self, code: Code, label: str) -> BaseException | None:
        """Run one statement, and return what it raised, even inside a magic that hides errors."""
        if isinstance(code.node, SyntaxError):
            return code.node
        linecache.cache[label] = (len(code.source), None, code.source.splitlines(True), label)
        error = self._run(code.node, label, "await" in code.source or "async" in code.source)
        if isinstance(error, NameError) and isinstance(code.node, ast.FunctionDef | ast.ClassDef):
            with self.compile.extra_flags(__future__.annotations.compiler_flag):
                return self._run(code.node, label, False)  # from Python 3.14 on, hints are not run
        return error

    def _run(self, node: ast.stmt, label: str, may_await: bool) -> BaseException | None:
        self._error: BaseException | None = None
        running = self.run_ast_nodes([node], label, "none", self.compile)
        has_try = isinstance(node, ast.Try | ast.With)
        sys.settrace(self._watch if has_try and not self.is_trusted else None)
        if may_await:
            self.loop_runner(running)
        else:
            with suppress(StopIteration):
                running.send(None)
        sys.settrace(None)
        return self._error

    def _watch(self, frame: FrameType, event: str, raised: Any) -> Any:
        """Note an error that only the grader causes, even if the statement catches it itself."""
        if event == "exception" and is_foreign(raised[1]):
            self._error = raised[1]
        frame.f_trace_lines = False
        return self._watch if frame.f_globals is self.user_ns else None

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        self._error = self._error or sys.exception()

    showsyntaxerror = showtraceback

    def system(self, cmd: str) -> None:
        """Run the instructor's `!command`. A student's command does nothing."""
        if self.is_trusted:
            self.system_piped(cmd)

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        if self.is_trusted:
            return super().getoutput(cmd, split, depth + 1)
        raise PermissionError("no programs are started while a notebook is checked")

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        return None, "agg"

    def open_no_windows(self) -> None:
        """Keep matplotlib's backend without windows, even if a notebook asks for another."""
        from matplotlib import pyplot

        switch = pyplot.switch_backend
        pyplot.switch_backend = lambda *_, **__: switch("agg")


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
