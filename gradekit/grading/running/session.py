"""Run a notebook's statements in a worker. If the worker ends, a new one runs them again."""

import json
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from gradekit.grading.limits import MB, Allowance, Limits
from gradekit.grading.running.statements import Statement
from gradekit.grading.sandbox.starting import FreshWorkers
from gradekit.grading.sandbox.watching import Child, Exceeded, Lost, Stopped
from gradekit.sheets.call_answer import Outcome
from gradekit.sheets.inputs import encode
from gradekit.sheets.plain_values import NotData, plain
from gradekit.sheets.questions import Case, Question
from gradekit.sheets.run_cases import try_cases

GARBLED = "disturbed the grader's messages"
NO_TIME = "was not reached, because the notebook as a whole took too long"
CALLBACKS = 20  # how deeply stand-ins and their arguments may call each other
LOSSES = 2  # how often a request is sent again, when its worker is killed from outside


@dataclass
class Notebook:
    """A notebook with its files and limits, which all of its runs share."""

    workers: FreshWorkers
    cells: dict[str, str]
    files: dict[str, bytes]  # that lie beside it
    limits: Limits
    budget: Allowance
    given: dict[str, Any] = field(default_factory=dict)  # the numbers of the drawn questions
    key: dict[str, Any] | None = None  # for a solution: where to write its answer key, and the seed
    lost: bool = False  # its workers kept being killed, so its marks are not to be kept


@dataclass(frozen=True)
class Fault:
    text: str  # completes a sentence that starts with the statement
    foreign: bool = False  # in Jupyter it might have run
    stopped: bool = False  # and the notebook was run anew without it
    error: str = ""  # the exception's type and its whole message


@dataclass(frozen=True)
class RightValue:
    """A stand-in for a wrong value. It replaces the variable after the statement that makes it."""

    pickled: str
    after: int  # that statement's position


class Session:
    """One run of a notebook, in which `stand_ins` replace the student's wrong answers.

    A value's stand-in is a RightValue. A function's is None, or sample arguments if it should
    return the same types as the student's function. `reference` is a session of the solution, which
    computes the correct functions.
    """

    def __init__(
        self,
        notebook: Notebook,
        stand_ins: dict[str, Any] | None = None,
        reference: "Session | None" = None,
    ) -> None:
        self.notebook, self.stand_ins, self._reference = notebook, stand_ins or {}, reference
        self._values = {k: v for k, v in self.stand_ins.items() if isinstance(v, RightValue)}
        self._functions = {k: v for k, v in self.stand_ins.items() if k not in self._values}
        self.statements: list[Statement] = []
        self.faults: dict[int, Fault] = {}  # by the statement's position
        self.checked: dict[int, set[str]] = {}  # the names that each asked `sheet` to check
        self._done: list[tuple[int, bool, bool]] = []
        self._child: Child | None = None

    def read(self) -> list[Statement]:
        """Return the notebook's statements, or none if it cannot be read within the limits."""
        self.names_used("", 0)  # any request starts a worker, which reads them first
        return self.statements

    def run(self, index: int, patient: bool, ready: bool = False) -> float:
        """Run a statement, and return the time charged. `ready` is what `sheet.ready` says.

        A statement that breaks a limit takes its worker with it, and so leaves no half-done work.
        """
        limits = self.notebook.limits
        allowance = Allowance(limits.long_statement if patient else limits.short_statement)
        self.faults.pop(index, None)
        values = {name: one.pickled for name, one in self._values.items() if one.after == index}
        request = {"do": "run", "index": index, "ready": ready, "values": values}
        try:
            match reply := self._ask(request, allowance):
                case _ if not patient and self.child().memory() > limits.memory // 2:
                    raise Exceeded(f"kept more than {limits.memory // 2 // MB} MB of memory")
                case {"error": [str(kind), str(message), bool(foreign)]}:
                    self.faults[index] = _fault(kind, message, foreign)
        except Stopped as stop:
            self.close()
            self.faults[index] = Fault(str(stop), foreign=True, stopped=True)
            return max(allowance.spent, limits.short_statement)
        with suppress(TypeError, KeyError):
            self.checked[index] = {*reply["checked"]}
        self._done.append((index, patient, ready))
        return allowance.spent

    def outcomes(self, question: Question) -> list[Outcome]:
        pace = 3 if self._functions else 1  # each call of a stand-in is a round trip

        def call(case: Case, seconds: float) -> tuple[Outcome, float]:
            allowance = Allowance(seconds)
            return self._call(question, case, allowance), allowance.spent

        return try_cases(question, call, self.notebook.limits.call, pace)

    def names_used(self, name: str, position: int) -> set[str]:
        request = {"do": "uses", "name": name, "position": position}
        with suppress(Stopped, TypeError):
            return {*map(str, self._ask(request, Allowance(self.notebook.limits.call)))}
        return set()

    def child(self) -> Child:
        """Return a worker in which the statements so far have run."""
        while not self._child:
            if self.notebook.budget.used_up:
                raise Stopped(NO_TIME)
            self._child = self.notebook.workers.start(self.notebook.files)
            self._catch_up()
        return self._child

    def close(self) -> None:
        if self._child:
            self._child.close()
        self._child = None

    def _catch_up(self) -> None:
        request: dict[str, Any] = {
            "do": "read",
            "cells": self.notebook.cells,
            "stand_ins": self._functions,
            "given": self.notebook.given,
            "key": self.notebook.key,
        }
        try:
            found = self._converse(self, request, Allowance(self.notebook.limits.long_statement))
        except Lost:
            raise
        except Stopped:
            self.notebook.budget.spent = float("inf")  # not even its text can be read in time
            raise
        self.statements = [Statement.received(fields) for fields in found]
        done, self._done = self._done, []
        for statement in done:
            self.run(*statement)

    def _call(self, question: Question, case: Case, allowance: Allowance) -> Outcome:
        request: dict[str, Any] = {
            "name": question.name,
            "args": case.args,
            "forbid": question.forbid,
        }
        request["probe"] = encode(question.probe)
        try:
            outcome = _outcome(self._ask({"do": "call", **request}, allowance))
        except Stopped as stop:
            self.close()
            return Outcome("limit", str(stop), foreign=isinstance(stop, Exceeded | Lost))
        if outcome.kind != "limit":
            return outcome
        if self.child().memory() > self.notebook.limits.memory // 2:
            self.close()
        return replace(outcome, value=allowance.complaint)

    def _ask(self, request: dict[str, Any], allowance: Allowance, losses: int = 0) -> Any:
        budget = self.notebook.budget
        if budget.used_up:
            raise Stopped(NO_TIME)
        try:
            self.child()
            return self._converse(self, request, allowance)
        except Stopped as stop:
            budget.spent += self.notebook.limits.short_statement  # the price of a restart
            for session in filter(None, [self, self._reference]):
                session.close()
            if isinstance(stop, Lost) and losses < LOSSES:
                return self._ask(request, Allowance(allowance.seconds), losses + 1)
            self.notebook.lost |= isinstance(stop, Lost)
            raise
        finally:
            budget.spent += allowance.spent

    def _converse(self, side: "Session", message: Any, allowance: Allowance, depth: int = 0) -> Any:
        """Send `message` and return its reply. Until then, pass on the calls of stand-ins."""
        other = self._reference if side is self else self
        gently = not self._reference and message["do"] == "call"  # to learn the line that hangs
        while True:
            match side.child().exchange(message, allowance, gently):
                case {"reply": reply}:
                    return reply
                case {"do": "apply", "target": str() | int() as target, "inputs": inputs} if (
                    other and depth < CALLBACKS and (side is not self or target in self._functions)
                ):
                    if allowance.used_up:
                        raise Stopped(allowance.complaint)
                    request = {"do": "apply", "target": target, "inputs": _data_only(inputs)}
                    reply = self._converse(other, request, allowance, depth + 1)
                    message = {"reply": _data_only(reply)}
                case _:
                    raise Stopped(GARBLED)


def _fault(kind: str, message: str, foreign: bool) -> Fault:
    error = f"{kind}: {message}"
    if kind in ("SyntaxError", "IndentationError", "TabError"):
        return Fault(f"is not valid Python: {message[:200]}", error=error)
    return Fault(f"raised {kind[:50]}: {message[:200]}".strip(": "), foreign, error=error)


def _data_only(data: Any) -> Any:
    """Refuse data that holds an encoded Function, because `decode` would run its code."""
    if '"function": ' in json.dumps(data):  # in a string, the quotes would be escaped
        raise Stopped(GARBLED)
    return data


def _outcome(reply: Any) -> Outcome:
    match reply:
        case {"kind": "value", "value": value, "printed": str(printed)}:
            with suppress(NotData):
                return Outcome("value", plain(value), "", printed[:300], **_notes(reply))
        case {"kind": "blank"}:
            return Outcome("blank")
        case {
            "kind": "error" | "borrowed" | "limit" as kind,
            "value": str(value),
            "detail": str(detail),
            "printed": str(printed),
            "foreign": bool(foreign),
        }:
            return Outcome(kind, value[:100], detail[:600], printed[:300], foreign, **_notes(reply))
    raise Stopped(GARBLED)


def _notes(reply: dict[str, Any]) -> dict[str, Any]:
    """Return the parts of a reply that only the diagnosis of a wrong answer uses."""
    match reply:
        case {"changed": str(changed), "suspect": str(suspect), "names": [*names]}:
            names = [str(name)[:60] for name in names[:20]]
            return {"changed": changed[:60], "suspect": suspect[:400], "names": (*names,)}
    return {}
