"""Read a grading folder for the marking page, and save the marks that are made there."""

import os
import re
import shlex
import subprocess
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from gradekit.errors import SheetError
from gradekit.files import digest
from gradekit.grading.manual.log import FORMAT, INDEX, Current, Log, differ, ids, work_file
from gradekit.grading.manual.rendering import as_html
from gradekit.grading.manual.tasks import WAITS, Item, Mark, Task, rubric_of
from gradekit.grading.submissions.documents import Cell
from gradekit.sheets.feedback import markup
from gradekit.stored import stored_json

LOGIN = re.compile(r"""(?m)^(login *= *["'])[^"'\n]+""")
LONGEST_COMMENT = 5000


class PageData:
    """A grading folder's tasks and marks.

    Make a new one for each request, because another marker or a regrade may change the folder.
    """

    def __init__(self, folder: Path, log: Log) -> None:
        if not (folder / INDEX).is_file():
            raise SheetError(
                f"{folder} has nothing to mark yet. Run `lecturekit grade … --out {folder}` to its "
                "end first, also if an earlier lecturekit has graded it. No score is lost by that."
            )
        self._folder, self._log, self._index = folder, log, _read(folder / INDEX)
        self.sheet = self._index["sheet"]
        words = [*self._index["command"], "--out", str(folder.resolve())]  # this may be a copy
        self.command = subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
        tasks = (Task(**fields) for fields in self._index["tasks"])
        # Sorted by a hash, so the order differs between questions but is the same in every copy.
        self._tasks = dict(sorted((digest(task.about.encode()), task) for task in tasks))

    def overview(self, question: str | None, names: bool) -> dict[str, Any]:
        """Return the progress on every question, and the class's marks on one question.

        If `question` is not given, it is the first one that has open answers.
        """
        current, rows = self._log.current(), dict[str, list[dict[str, Any]]]()
        rubrics = {name: self._rubric(name, current) for name in self._index["questions"]}
        for key, task in self._tasks.items():
            row = _row(task, rubrics[task.question], current)
            row |= {"id": key, "student": task.student if names else ""}
            rows.setdefault(task.question, []).append(row)
        written_first = sorted(rubrics, key=lambda name: not rubrics[name])
        progress = [
            {"name": name, "all": len(rows[name]), "open": sum(r["waits"] for r in rows[name])}
            for name in written_first
            if name in rows
        ]
        if question not in rows and progress:
            question = min(progress, key=lambda one: not one["open"])["name"]
        rubric = rubrics[question or ""]
        return {
            "sheet": self.sheet,
            "marker": self._log.marker,
            "command": self.command,
            "is_counted": ids(current) == self._index["counted"],
            "progress": progress,
            "question": question,
            "rows": rows.get(question or "", []),
            "rubric": [asdict(item) | {"disputed": differ(item.entries)} for item in rubric],
        }

    def answer(self, key: str, names: bool, whole: bool) -> dict[str, Any]:
        """Return one student's answer, or their `whole` notebook, and its question as HTML."""
        task = self._tasks[key]
        work = _read(self._folder / work_file(task.student))
        view, question = work["views"][task.question], self._index["questions"][task.question]
        cells = _cells(work["cells"] if whole else view["cells"])
        if not names:
            cells = [replace(cell, text=LOGIN.sub(r"\1…", cell.text)) for cell in cells]
        return {
            "seen": view["seen"],
            "notes": [*map(markup, view["notes"])],
            "cells": as_html(cells, " ".join(view["notes"]), is_code=not question["rubric"]),
            "prompt": as_html(_cells(question["prompt"])),
            "model": as_html(_cells(question["model"])) or view["check"],
        }

    def save_mark(self, key: str, mark: Mark, replaces: list[str]) -> None:
        task = self._tasks[key]
        if mark.score is not None and not 0 <= mark.score <= task.points:
            raise SheetError(f"The score must be from 0 to {task.points:g}.")
        if len(mark.comment) > LONGEST_COMMENT:
            raise SheetError(f"A comment may have {LONGEST_COMMENT:,} characters.")
        is_written = self._index["questions"][task.question]["rubric"]
        if mark.done and mark.score is None and task.automatic is None and not is_written:
            raise SheetError("There is no automatic score to keep. Type one.")
        self._log.add(task.about, asdict(replace(mark, items=sorted(mark.items))), replaces)

    def save_points(self, key: str, item: int, points: float, replaces: list[str]) -> None:
        """Change a rubric item's points for everyone. `key` is any task of that question."""
        task = self._tasks[key]
        if not abs(points) <= task.points:
            raise SheetError(f"An item's points must be within ±{task.points:g}.")
        self._log.add(self._rubric(task.question, {})[item].about, points, replaces)

    def conflicts(self) -> int:
        return sum(map(differ, self._log.current().values()))

    def _rubric(self, question: str, current: Current) -> list[Item]:
        return rubric_of(question, self._index["questions"][question]["rubric"], current)


def _row(task: Task, rubric: list[Item], current: Current) -> dict[str, Any]:
    """Describe a task for the page. It has several versions if their markers are in conflict."""
    standing = task.standing(rubric, current)
    return {
        "state": standing.state,
        "waits": standing.state in WAITS,
        "score": standing.score,
        "mark": vars(standing.mark),
        "points": task.points,
        "automatic": task.automatic,
        "versions": [
            vars(entry) | {"score": task.score(Mark(**entry.value), rubric)}
            for entry in current[task.about]
        ],
    }


def _cells(stored: list[dict[str, Any]]) -> list[Cell]:
    return [Cell(**fields) for fields in stored]


def _read(path: Path) -> dict[str, Any]:
    with stored_json(path, FORMAT, "Grade again, which renews it.") as stored:
        return stored
