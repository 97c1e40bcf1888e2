"""Run one notebook in a worker and ask it for answers. A worker that is lost is replaced."""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

from lecturekit.grading.limits import MB, MEMORY, Allowance, Limits
from lecturekit.grading.running.statements import Statement
from lecturekit.grading.sandbox.starting import FreshWorkers
from lecturekit.grading.sandbox.watching import Child, Stopped
from lecturekit.sheets.attempts import CHANGED_INPUT, Outcome
from lecturekit.sheets.dependencies import behind
from lecturekit.sheets.questions import Case, Question
from lecturekit.sheets.trying import try_cases
from lecturekit.sheets.values import NotData, plain

GARBLED = "disturbed the grader's messages"
NO_TIME = "was not reached, because the notebook as a whole took too long"
CALLBACKS = 20  # how deeply stand-ins and their arguments may call each other


class Run:
    """The notebook's statements run in order, each under a short time limit.

    Those behind the names in `patient` get a long one. The functions in `stand_ins` are computed
    by `reference`, which is a Run of the solution.
    """

    def __init__(
        self,
        workers: FreshWorkers,
        cells: dict[str, str],
        answers: Collection[str],
        limits: Limits,
        budget: Allowance,
        patient: Collection[str] = (),
        stand_ins: Collection[str] = (),
        reference: "Run | None" = None,
    ) -> None:
        self._workers, self._cells, self._answers = workers, cells, answers
        self._limits, self._budget, self._patient = limits, budget, patient
        self._stand_ins, self._reference = stand_ins, reference
        self._child: Child | None = None
        self.statements: list[Statement] = []
        self.faults: dict[int, str] = {}  # what went wrong in each statement, by position
        self.stopped: set[int] = set()  # those that broke a limit, and are skipped on a restart
        self.spare = Allowance(limits.call)  # for all the statements that no answer needs

    def outcomes(self, question: Question) -> list[Outcome]:
        pace = 3 if self._stand_ins else 1  # each call of a stand-in is a round trip

        def call(case: Case, seconds: float) -> tuple[Outcome, float]:
            allowance = Allowance(seconds)
            return self._call(question, case, allowance), allowance.spent

        return try_cases(question, call, self._limits.call * pace)

    def names_used(self, name: str) -> list[str]:
        with suppress(Stopped):
            return self._ask({"do": "uses", "name": name}, Allowance(self._limits.call))
        return []

    def child(self) -> Child:
        """A worker in which the notebook has run."""
        while not self._child:
            if self._budget.used_up:
                raise Stopped(NO_TIME)
            self._child = self._workers.start()
            self._load()
        return self._child

    def close(self) -> None:
        if self._child:
            self._child.close()
        self._child = None

    def _load(self) -> None:
        request = {"do": "read", "cells": self._cells, "stand_ins": [*self._stand_ins]}
        try:
            found = self._ask(request, Allowance(self._limits.patient))
        except Stopped:
            self._budget.spent = float("inf")  # not even its text can be read within the limits
            raise
        self.statements = [Statement.received(fields) for fields in found]
        needed, _ = behind(self._answers, self.statements)
        awaited, _ = behind(self._patient, self.statements)
        for index, statement in enumerate(self.statements):
            if statement.fault:
                self.faults[index] = statement.fault
            elif index in needed or not self.spare.used_up:
                slow = index in awaited or (statement.defines and index in needed)
                self._run(index, slow, index in needed)
        for index, fault in sorted(self.faults.items()):  # a cell above the one that it needs
            writes = self.statements[index].writes
            later = (s for i, s in enumerate(self.statements) if i > index and i not in self.faults)
            if fault.startswith("raised NameError") and index in needed:  # noqa: SIM102
                if not any(writes.intersection(other.writes) for other in later):
                    self._run(index, index in awaited, True)

    def _run(self, index: int, slow: bool, needed: bool) -> None:
        if index in self.stopped or not self._child or self._budget.used_up:
            return
        allowance, limit = Allowance(self._limits.patient if slow else self._limits.glance), ""
        self.faults.pop(index, None)
        try:
            match self._ask({"do": "run", "index": index}, allowance):
                case _ if not slow and self._child.memory() > MEMORY // 2:
                    limit = f"kept more than {MEMORY // 2 // MB} MB of memory"
                    self.close()
                case ["OutOfTime", _]:
                    limit = allowance.complaint
                case [str(kind), str(message)]:
                    self.faults[index] = f"raised {kind[:50]}: {message[:200]}".strip(": ")
        except Stopped as stop:
            limit = str(stop)
        if limit:
            self.faults[index] = limit
            self.stopped.add(index)
        if not needed:
            self.spare.spent += self._limits.glance if limit else allowance.spent

    def _call(self, question: Question, case: Case, allowance: Allowance) -> Outcome:
        request = {"name": question.name, "args": case.args, "forbid": question.forbid}
        try:
            outcome = _outcome(self._ask({"do": "call", **request}, allowance))
        except Stopped as stop:
            self.close()
            return Outcome("limit", str(stop))
        if outcome.kind != "limit":
            return outcome
        if self.child().memory() > MEMORY // 2:
            self.close()
        return replace(outcome, value=allowance.complaint)

    def _ask(self, request: dict[str, Any], allowance: Allowance) -> Any:
        if self._budget.used_up:
            raise Stopped(NO_TIME)
        self.child()
        try:
            return self._converse(self, request, allowance)
        except Stopped:
            self._budget.spent += self._limits.glance  # the price of a restart
            for run in filter(None, [self, self._reference]):
                run.close()
            raise
        finally:
            self._budget.spent += allowance.spent

    def _converse(self, side: "Run", message: Any, allowance: Allowance, depth: int = 0) -> Any:
        """The reply to `message`. Meanwhile, carry calls between the notebook and the reference."""
        other = self._reference if side is self else self
        while True:
            match side.child().exchange(message, allowance, gently=not self._reference):
                case {"reply": reply}:
                    return reply
                case {"do": "apply", "target": str() | int() as target, "inputs": inputs} if (
                    other and depth < CALLBACKS and (side is not self or target in self._stand_ins)
                ):
                    if allowance.used_up:
                        raise Stopped(allowance.complaint)
                    request = {"do": "apply", "target": target, "inputs": _data_only(inputs)}
                    reply = self._converse(other, request, allowance, depth + 1)
                    message = {"reply": _data_only(reply)}
                case _:
                    raise Stopped(GARBLED)


def _data_only(data: Any) -> Any:
    """An encoded Function is code, which `decode` would run. None may pass between workers."""
    if '"function": ' in json.dumps(data):  # in a string, the quotes would be escaped
        raise Stopped(GARBLED)
    return data


def _outcome(reply: Any) -> Outcome:
    match reply:
        case {"kind": "value", "value": value, "printed": str(printed)}:
            note = CHANGED_INPUT if reply.get("detail") == CHANGED_INPUT else ""
            with suppress(NotData):
                return Outcome("value", plain(value), note, printed[:300])
        case {"kind": "blank"}:
            return Outcome("blank")
        case {
            "kind": "error" | "borrowed" | "limit" as kind,
            "value": str(value),
            "detail": str(detail),
            "printed": str(printed),
        }:
            return Outcome(kind, value[:100], detail[:600], printed[:300])
    raise Stopped(GARBLED)
