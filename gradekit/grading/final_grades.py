"""Combine automatic marks, marks by hand and overrides, and store the marking page's tasks."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace

from gradekit.grading.key.answer_key import AnswerKey
from gradekit.grading.manual.log import FOLDER, FORMAT, INDEX, Log, ids, work_file
from gradekit.grading.manual.rendering import bounded
from gradekit.grading.manual.tasks import WAITS, Standing, Task, rubric_of
from gradekit.grading.manual.views import Work, solution_cells
from gradekit.grading.manual.written_answers import Answer, written_answers
from gradekit.grading.results.adjustments import Rows, adjust, with_common
from gradekit.grading.results.grades import (
    NO_OVERRIDE,
    TOTAL,
    Grade,
    Marks,
    Override,
    all_flags,
    settle,
)
from gradekit.grading.results.overrides import EVERYBODY, Overrides
from gradekit.grading.results.store import Store
from gradekit.grading.results.student_feedback import StudentFeedback, feedback_for
from gradekit.grading.submissions.choosing import ChosenWork
from gradekit.grading.submissions.documents import Document
from gradekit.grading.submissions.owners import Submission


class FinalGrades:
    """Gives each student their final grade and feedback, and lists what a marker has to do."""

    def __init__(
        self, store: Store, key: AnswerKey, private: Mapping[str, list[str]], overrides: Overrides
    ) -> None:
        """`private` has each student's flags that name other students. Feedback omits them."""
        self._private, self._overrides = private, overrides
        self._store, self._key, self._tasks = store, key, list[Task]()
        self._current = Log(store.folder).current()
        self._rubrics = {k: rubric_of(k, q.rubric, self._current) for k, q in key.columns.items()}
        self._notices: list[str] = []
        self._open = 0  # tasks that a person has yet to settle

    def grade(
        self, submission: Submission, choice: ChosenWork, marks: Marks | None, key: AnswerKey
    ) -> tuple[Grade, StudentFeedback]:
        """Return a student's grade and feedback. `key` is for their version of the sheet."""
        choice = replace(choice, concerns=[*choice.concerns, *submission.concerns])
        handed_in = choice if submission.entries else None
        grade, page = self._combine(submission.student, handed_in, marks or Marks(), key)
        if grade.status == "missing" and submission.concerns:
            grade = replace(grade, reasons=submission.concerns)
        return replace(grade, late=submission.late, last_upload=submission.last_upload), page

    def _combine(
        self, student: str, choice: ChosenWork | None, marks: Marks, key: AnswerKey
    ) -> tuple[Grade, StudentFeedback]:
        own: Rows = self._overrides[student]
        for name in own.keys() - {TOTAL, *key.points}:
            self._notices.append(f"A row does not count: {student}'s version has no `{name}`.")
        own, common = self._fitted(own, key), self._fitted(self._overrides[EVERYBODY], key)
        document = (choice and choice.document) or Document({})
        automatic = settle(student, choice, marks, {})
        answers = written_answers(document, key) if automatic.scores else {}
        marks = _with_blanks(marks, answers)
        work = Work(document, marks, answers, key)
        private = self._private_flags(student, own)
        causes = [*all_flags(choice, marks), *((TOTAL, why) for why in private)]
        tasks = self._store_tasks(work, automatic, causes) if choice else []
        typed = with_common(own, common, automatic.scores)
        overrides, waiting = self._count_marks(tasks, typed, answers)
        grade = settle(student, choice, marks, overrides, waiting)
        points = key.points | {TOTAL: key.total}
        grade = adjust(replace(grade, automatic=automatic.scores), points)
        page = feedback_for(
            grade, choice.file if choice else "", marks, key, work.for_the_student()
        )
        if private and not overrides.get(TOTAL, NO_OVERRIDE).accepts:
            grade = replace(grade, status="review", reasons=[*grade.reasons, *private])
        return grade, page

    def close(self, command: list[str]) -> list[str]:
        """Store the list of tasks and the `command` that grades again, and return notices."""
        self._store_index(command)
        kept = {self._store.folder / work_file(task.student) for task in self._tasks}
        for path in {*(self._store.folder / FOLDER).glob("work/*")} - kept:
            path.unlink()
        return [*self._notices, *self._closing_notices()]

    def _store_index(self, command: list[str]) -> None:
        key = self._key
        questions = {
            one.name: {
                "rubric": one.rubric,
                "prompt": solution_cells(filter(None, [key.prompts.get(one.name)]), key),
                "model": solution_cells(key.models.get(one.name, []), key),
            }
            for one in key.columns.values()
        }
        index = {
            "format": FORMAT,
            "sheet": key.sheet,
            "command": command,
            "counted": ids(self._current),
            "questions": questions | {TOTAL: {"rubric": {}, "prompt": [], "model": []}},
            "tasks": sorted(self._tasks, key=lambda task: task.about),
        }
        self._store.write(INDEX, json.dumps(index, default=asdict))

    def _closing_notices(self) -> Iterator[str]:
        students = {json.loads(matter)[1] for matter in self._current if _is_a_mark(matter)}
        if gone := "; ".join(sorted(students - {task.student for task in self._tasks})):
            yield f"Marks by hand are kept, but fit no submission: {gone}."
        if self._open:
            how = "Run `lecturekit mark` on the --out folder, and then grade again."
            yield f"Answers and flags that wait for a person: {self._open}. {how}"

    def _fitted(self, rows: Rows, key: AnswerKey) -> Rows:
        """Fit overrides to a student's version: its questions only, and its own full marks."""
        fitted = {name: row for name, row in rows.items() if name in (TOTAL, *key.points)}
        for name, most in key.points.items():
            score = rows.get(name, NO_OVERRIDE).score
            if score is not None and score >= min(most, self._key.columns[name].points):
                fitted[name] = replace(rows[name], score=most)
        return fitted

    def _private_flags(self, student: str, own: Rows) -> list[str]:
        """Return the flags that name others, unless overrides.csv shows that they were seen.

        A total or a comment shows that. An adjustment, such as a late penalty, does not.
        """
        row = own.get(TOTAL, NO_OVERRIDE)
        return [] if row.score is not None or row.comment else self._private.get(student, [])

    def _store_tasks(
        self, work: Work, automatic: Grade, causes: list[tuple[str, str]]
    ) -> list[Task]:
        """Store what the marking page shows of one student, and return their tasks."""
        tasks, views = [], {}
        for task, view in work.for_the_marker(automatic, causes):
            is_written = task.question in work.answers
            if is_written or view["notes"] or self._current.get(task.about):
                tasks.append(task)
                views[task.question] = view
        if views:
            stored = {"format": FORMAT, "views": views, "cells": bounded(work.document.seen)}
            self._store.write(work_file(automatic.student), json.dumps(stored, default=asdict))
        return tasks

    def _count_marks(
        self, tasks: list[Task], typed: Rows, answers: Mapping[str, Answer]
    ) -> tuple[dict[str, Override], dict[str, str]]:
        """Add the confirmed marks to the `typed` rows of overrides.csv, whose scores win.

        Also return why each question that has no score yet is waiting.
        """
        overrides, waiting = dict(typed), {}
        for task in tasks:
            name, row = task.question, typed.get(task.question, NO_OVERRIDE)
            is_overridden = row.score is not None or typed.get(TOTAL, NO_OVERRIDE).score is not None
            self._tasks.append(replace(task, is_overridden=is_overridden))
            if row.score is not None:
                continue
            standing = task.standing(self._rubrics.get(name, []), self._current)
            if standing.state in WAITS and not is_overridden:
                self._open += 1
            if standing.state == "marked":
                overrides[name] = _with_mark(row, name, standing)
            elif standing.state in WAITS and (name in answers or standing.state != "open"):
                waiting[name] = WAITS[standing.state]
        return overrides, waiting


def _with_mark(row: Override, name: str, standing: Standing) -> Override:
    return replace(
        row,
        score=standing.mark.score if name == TOTAL else standing.score,
        comment="\n".join(filter(None, [standing.mark.comment, row.comment])),
        items=[(item.text, item.points) for item in standing.applied],
        accepts=True,
    )


def _is_a_mark(matter: str) -> bool:
    """Tell a mark's key in the log from the key of a rubric item, which has three parts."""
    return len(json.loads(matter)) == 2


def _with_blanks(marks: Marks, answers: Mapping[str, Answer]) -> Marks:
    results = [
        replace(result, status="blank", message="The answer box is untouched.")
        if result.name in answers and answers[result.name].is_untouched
        else result
        for result in marks.results
    ]
    return replace(marks, results=results)
