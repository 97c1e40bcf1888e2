"""Choose the cells of a submission that the marker sees, and those that the student gets back."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from markupsafe import Markup
from nbformat import NotebookNode

from gradekit.files import digest
from gradekit.grading.key.answer_key import AnswerKey
from gradekit.grading.manual.rendering import as_html, bounded, defined_in, with_pictures
from gradekit.grading.manual.tasks import Task
from gradekit.grading.manual.written_answers import Answer, Given
from gradekit.grading.results.grades import TOTAL, Grade, Marks
from gradekit.grading.results.report import diagnoses
from gradekit.grading.results.student_feedback import Shown
from gradekit.grading.submissions.documents import Cell, Document, read_cell
from gradekit.sheets.feedback import options_as_markdown, summarize
from gradekit.sheets.questions import Question

OWN_ANSWER = Markup('<div class="own"><small>Your answer</small>{}</div>')


@dataclass(frozen=True)
class Work:
    """One student's notebook, with its automatic marks and its written answers."""

    document: Document
    marks: Marks
    answers: Mapping[str, Answer]
    key: AnswerKey

    def for_the_marker(
        self, automatic: Grade, causes: list[tuple[str, str]]
    ) -> Iterator[tuple[Task, dict[str, Any]]]:
        """Yield a task for each question and for the total, with what the page shows of it."""
        points = self.key.points | {TOTAL: sum(self.key.points.values())}
        checks = diagnoses(self.marks, self.key)
        if scored := [one for one in self.marks.results if one.name not in self.key.models]:
            checks[TOTAL] = summarize(scored)
        for name, most in points.items():
            notes = [why for question, why in causes if question == name]
            score = automatic.score if name == TOTAL else automatic.scores.get(name)
            answer = self.answers.get(name)
            if answer:
                notes, score = answer.notes, 0 if answer.is_untouched else None
            cells, basis = self._to_mark(name, notes, score)
            seen = digest(json.dumps(basis).encode())
            is_blank = answer is not None and answer.is_untouched
            check = checks[name].html if name in checks else ""
            view = {"seen": seen, "notes": notes, "cells": bounded(cells), "check": check}
            yield Task(automatic.student, name, most, seen, score, is_blank), view

    def for_the_student(self) -> dict[str, Shown]:
        """Return each answer as the feedback shows it, below its question unless that is code."""
        shown = {}
        for question in map(self.document.variant, self.key.questions):
            name, asked = question.name, [Cell(0, False, question.text)]
            if question.kind in ("quiz", "written") and name in self.key.prompts:
                asked[:0] = solution_cells([self.key.prompts[name]], self.key)
            html, text = self._own_answer(question)
            own = OWN_ANSWER.format(html) if html.strip() else ""
            shown[name] = Shown(as_html(asked) + own, _text(asked), text)
        return shown

    def _to_mark(self, name: str, notes: list[str], score: float | None) -> tuple[list[Cell], Any]:
        """Return the cells to show, and the data whose change puts a mark on them in question."""
        document = self.document
        if answer := self.answers.get(name):
            return answer.cells, [(c.text.split(), [*c.pictures.values()]) for c in answer.cells]
        if name == TOTAL:
            return document.seen, [[cell.text for cell in document.seen], notes]
        as_text = self._code_in_text_cells(name)
        cells = self._code_in_question(name, notes) + as_text
        code = [*document.cells.values(), *(cell.text for cell in as_text)]
        return sorted(cells, key=lambda cell: cell.number), [code, score]

    def _code_in_question(self, name: str, notes: list[str]) -> list[Cell]:
        """Return the code cells that a flag names or that hold the answer, or else all of them."""
        code = [cell for cell in self.document.seen if cell.is_code]
        first_line = self.marks.code.get(name, "").partition("\n")[0]
        cells = [
            cell
            for cell in code
            if _is_named(cell, " ".join(notes)) or (first_line and first_line in cell.text)
        ]
        return cells if cells or self._code_in_text_cells(name) else code

    def _code_in_text_cells(self, name: str) -> list[Cell]:
        """Return the student's text cells that define a flagged answer, or that its flag names."""
        if not (flag := self.marks.flags.get(name)):
            return []
        texts = (cell for cell in self.document.seen if not cell.is_code)
        return [
            cell
            for cell in texts
            if _is_named(cell, flag) or (name in defined_in(cell) and cell not in self._given)
        ]

    @cached_property
    def _given(self) -> Given:
        return Given(self.key)

    def _own_answer(self, question: Question) -> tuple[Markup, str]:
        """Return the student's answer as HTML and as plain text."""
        name, value = question.name, self.marks.values.get(question.name, "")
        if name in self.answers:
            cells = bounded(self.answers[name].cells)
            return as_html(cells), _text(cells)
        chosen = {letter: text for letter, text in question.options.items() if letter in value}
        if chosen and len(chosen) == len(value) and (question.several or len(value) == 1):
            options = Cell(0, False, options_as_markdown(replace(question, options=chosen)))
            return as_html([options]), "\n".join(f"({k}) {text}" for k, text in chosen.items())
        cells = bounded(self._code_in_text_cells(name))
        if chosen:
            cells.append(Cell(0, True, value))
        elif code := self.marks.code.get(name):
            cells.append(Cell(0, True, code, printed=value))
        return as_html(cells, is_code=True), _text(cells)


def solution_cells(cells: Iterable[NotebookNode], key: AnswerKey) -> list[Cell]:
    """Return cells of the solution notebook for display, with their pictures from files."""
    return bounded([with_pictures(read_cell(cell), key.file) for cell in cells])


def _is_named(cell: Cell, flags: str) -> bool:
    return f"Cell {cell.number} " in flags.replace(",", " ")


def _text(cells: list[Cell]) -> str:
    parts = (text for cell in cells for text in (cell.text.strip("\n").rstrip(), cell.printed))
    return "\n\n".join(filter(None, parts))
