"""A grading run's side: store what the marking page shows, and count the marks made on it."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any

from markupsafe import Markup

from lecturekit.grading.by_hand.boxes import Answer, written_answers
from lecturekit.grading.by_hand.log import FOLDER, FORMAT, Log
from lecturekit.grading.by_hand.rendering import as_html, bounded
from lecturekit.grading.by_hand.tasks import WAITS, Task, rubric_of
from lecturekit.grading.exam import Exam
from lecturekit.grading.results.adjusting import Rows, adjust, with_common
from lecturekit.grading.results.feedback import Letter, Shown, letter
from lecturekit.grading.results.grades import TOTAL, UNSEEN, Grade, Marks, flags, settle
from lecturekit.grading.results.pages import diagnoses
from lecturekit.grading.results.store import Store, digest
from lecturekit.grading.submissions.choosing import Choice
from lecturekit.grading.submissions.documents import Cell, Document, read_cell
from lecturekit.sheets.feedback import options_as_markdown, summarize

INDEX = f"{FOLDER}/index.json"


class Desk:
    """Is shown each student in turn, and keeps only a line for each task."""

    def __init__(
        self, store: Store, exam: Exam, private: Mapping[str, list[str]], common: Rows
    ) -> None:
        """The `private` flags name other students, so they stay off the feedback pages.

        `common` are the rows of overrides.csv that are for everybody.
        """
        self._private, self._common = private, common
        self._store, self._exam, self._tasks = store, exam, list[Task]()
        self._current = Log(store.folder).current()
        self._rubrics = {k: rubric_of(k, q.rubric, self._current) for k, q in exam.columns.items()}
        self._notices: list[str] = []
        self._open = 0  # tasks that a person has yet to settle

    def grade(
        self, student: str, choice: Choice | None, marks: Marks, own: Rows, exam: Exam
    ) -> tuple[Grade, Letter]:
        """The grade and its feedback, by the student's own `exam`. A typed score wins."""
        for name in own.keys() - {TOTAL, *exam.points}:
            self._notices.append(f"A row does not count: {student}'s version has no `{name}`.")
        own, common = self._fitted(own, exam), self._fitted(self._common, exam)
        document = (choice and choice.document) or Document({})
        automatic = settle(student, choice, marks, {})
        answers = written_answers(document, exam) if automatic.scores else {}
        marks = _with_blanks(marks, answers)
        typed, whole = with_common(own, common, automatic.scores), own.get(TOTAL, UNSEEN)
        overrides, waiting, views = dict(typed), {}, {}
        is_seen = whole.score is not None or whole.comment  # a late penalty says nothing of a copy
        private = [] if is_seen else self._private.get(student, [])
        causes = [*flags(choice, marks), *((TOTAL, why) for why in private)]
        tasks = self._tasks_of(automatic, causes, document, marks, answers, exam) if choice else ()
        for task, view in tasks:
            name, row = task.question, typed.get(task.question, UNSEEN)
            is_overridden = row.score is not None or typed.get(TOTAL, UNSEEN).score is not None
            self._tasks.append(replace(task, is_overridden=is_overridden))
            views[name] = view
            if row.score is not None:
                continue
            standing = task.standing(self._rubrics.get(name, []), self._current)
            self._open += standing.state in WAITS and not is_overridden
            if standing.state == "marked":
                overrides[name] = replace(
                    row,
                    score=standing.mark.score if name == TOTAL else standing.score,
                    comment="\n".join(filter(None, [standing.mark.comment, row.comment])),
                    items=[(item.text, item.points) for item in standing.applied],
                    accepts=True,
                )
            elif standing.state in WAITS and (name in answers or standing.state != "open"):
                waiting[name] = WAITS[standing.state]
        if views:
            work = {"format": FORMAT, "views": views, "cells": bounded(document.seen)}
            self._store.write(work_file(student), json.dumps(work, default=asdict))
        grade = settle(student, choice, marks, overrides, waiting)
        points = exam.points | {TOTAL: sum(exam.points.values())}
        grade = adjust(replace(grade, automatic=automatic.scores), points)
        shown = dict(_for_the_student(document, marks, answers, exam))
        page = letter(grade, choice.file if choice else "", marks, exam, shown)
        if private and not overrides.get(TOTAL, UNSEEN).accepts:
            grade = replace(grade, status="review", reasons=[*grade.reasons, *private])
        return grade, page

    def close(self, command: list[str]) -> list[str]:
        """Store the list of tasks, with the `command` that grades again. Returns notices."""
        exam = self._exam
        questions = {
            one.name: {
                "rubric": one.rubric,
                "prompt": [read_cell(exam.prompts.get(one.name, {"cell_type": "markdown"}))],
                "model": bounded([*map(read_cell, exam.models.get(one.name, []))]),
            }
            for one in exam.columns.values()
        }
        index = {
            "format": FORMAT,
            "sheet": exam.sheet,
            "command": command,
            "counted": sorted(entry.id for entries in self._current.values() for entry in entries),
            "questions": questions | {TOTAL: {"rubric": {}, "prompt": [], "model": []}},
            "tasks": sorted(self._tasks, key=lambda task: task.about),
        }
        self._store.write(INDEX, json.dumps(index, default=asdict))
        kept = {self._store.folder / work_file(task.student) for task in self._tasks}
        for path in {*(self._store.folder / FOLDER).glob("work/*")} - kept:
            path.unlink()
        students = {json.loads(matter)[1] for matter in self._current if _is_a_mark(matter)}
        notices = self._notices
        if gone := "; ".join(sorted(students - {task.student for task in self._tasks})):
            notices.append(f"Marks by hand are kept, but fit no submission: {gone}.")
        if self._open:
            how = "Run `lecturekit mark` on the --out folder, and then grade again."
            notices.append(f"Answers and flags that wait for a person: {self._open}. {how}")
        return notices

    def _fitted(self, rows: Rows, exam: Exam) -> Rows:
        """Full marks are the student's own version's, and no score is more."""
        fitted = {name: row for name, row in rows.items() if name in (TOTAL, *exam.points)}
        for name, most in exam.points.items():
            score = rows.get(name, UNSEEN).score
            if score is not None and score >= min(most, self._exam.columns[name].points):
                fitted[name] = replace(rows[name], score=most)
        return fitted

    def _tasks_of(
        self,
        automatic: Grade,
        causes: list[tuple[str, str]],
        document: Document,
        marks: Marks,
        answers: Mapping[str, Answer],
        exam: Exam,
    ) -> Iterator[tuple[Task, dict[str, Any]]]:
        """Each task, with what the page shows of it. One that has a mark stays a task."""
        points, told = exam.points, diagnoses(marks, exam)
        if scored := [one for one in marks.results if one.name not in exam.models]:
            told[TOTAL] = summarize(scored)
        for name in [*points, TOTAL]:
            notes = [why for question, why in causes if question == name]
            score, seen = automatic.scores.get(name), list[Any]()
            if answer := answers.get(name):
                cells, notes, score = answer.cells, answer.notes, 0 if answer.is_untouched else None
                seen = [(cell.text.split(), [*cell.pictures.values()]) for cell in cells]
            elif name == TOTAL:
                cells, score = document.seen, automatic.score
                seen = [[cell.text for cell in cells], notes]
            else:
                cells = _cells_in_question(document, notes, marks.code.get(name, ""))
                seen = [[*document.cells.values()], score]
            most, key = points.get(name, sum(points.values())), digest(json.dumps(seen).encode())
            task = Task(automatic.student, name, most, key, score, bool(answer) and score == 0)
            if answer or notes or self._current.get(task.about):
                check = told[name].html if name in told else ""
                yield task, {"seen": key, "notes": notes, "cells": bounded(cells), "check": check}


def _for_the_student(
    document: Document, marks: Marks, answers: Mapping[str, Answer], exam: Exam
) -> Iterator[tuple[str, Shown]]:
    """Each answer, below its question unless that is about code."""
    for question in map(document.variant, exam.questions):
        name, cells = question.name, list[Cell]()
        if question.kind in ("quiz", "written") and name in exam.prompts:
            cells.append(read_cell(exam.prompts[name]))
        cells.append(Cell(0, False, question.text))
        asked, value, plain = cells, marks.values.get(name, ""), ""
        if name in answers:
            cells = bounded(answers[name].cells)
        elif chosen := {k: text for k, text in question.options.items() if k in value}:
            is_letters = len(chosen) == len(value) and (question.several or len(value) == 1)
            text = options_as_markdown(replace(question, options=chosen))
            cells = [Cell(0, False, text) if is_letters else Cell(0, True, value)]
            plain = "\n".join(f"({k}) {text}" for k, text in chosen.items()) * is_letters
        else:
            code = marks.code.get(name)
            cells = [Cell(0, True, code, printed=value)] if code else []
        own = Markup('<div class="own"><small>Your answer</small>{}</div>')
        html = as_html(asked) + (own.format(html) if (html := as_html(cells)).strip() else "")
        yield name, Shown(html, _text(asked), plain or _text(cells))


def work_file(student: str) -> str:
    return f"{FOLDER}/work/{digest(student.encode())}.json"


def _text(cells: list[Cell]) -> str:
    return "\n\n".join(filter(None, (text for c in cells for text in (c.text.strip(), c.printed))))


def _is_a_mark(matter: str) -> bool:
    return len(json.loads(matter)) == 2


def _with_blanks(marks: Marks, answers: Mapping[str, Answer]) -> Marks:
    results = [
        replace(result, status="blank", message="The answer box is untouched.")
        if result.name in answers and answers[result.name].is_untouched
        else result
        for result in marks.results
    ]
    return replace(marks, results=results)


def _cells_in_question(document: Document, notes: list[str], code: str) -> list[Cell]:
    """Those that a flag names or that hold the answer. Failing that, all the code."""
    first_line, said = code.partition("\n")[0], " ".join(notes).replace(",", " ")
    cells = [
        cell
        for cell in document.seen
        if f"Cell {cell.number} " in said or (code and cell.is_code and first_line in cell.text)
    ]
    return cells or [cell for cell in document.seen if cell.is_code]
