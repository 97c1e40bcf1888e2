"""The marking page's side: what it shows of a grading folder, and what it may save there."""

import json
import os
import re
import shlex
import subprocess
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from lecturekit.errors import SheetError
from lecturekit.grading.by_hand.desk import INDEX, work_file
from lecturekit.grading.by_hand.log import FORMAT, Current, Log, differ
from lecturekit.grading.by_hand.rendering import as_html
from lecturekit.grading.by_hand.tasks import WAITS, Mark, Task, rubric_of
from lecturekit.grading.results.store import digest
from lecturekit.grading.submissions.documents import Cell
from lecturekit.sheets.feedback import markup
from lecturekit.sheets.questions import check_format

LOGIN = re.compile(r"""(?m)^(login *= *["'])[^"'\n]+""")
LONGEST_COMMENT = 5000


class Board:
    """The folder as it is at this moment. Another marker or a regrade may change it at any time."""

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
        # In an order that differs from question to question, and is the same in every copy.
        self._tasks = dict(sorted((digest(task.about.encode()), task) for task in tasks))

    def overview(self, question: str | None, names: bool) -> dict[str, Any]:
        """Progress on every question, and the class's marks on one: by default the first open."""
        current, rows = self._log.current(), dict[str, list[dict[str, Any]]]()
        rubrics = {
            name: rubric_of(name, facts["rubric"], current)
            for name, facts in self._index["questions"].items()
        }
        for key, task in self._tasks.items():
            now, entries = task.standing(rubrics[task.question], current), current[task.about]
            versions = [
                vars(one) | {"score": task.score(Mark(**one.value), rubrics[task.question])}
                for one in entries
            ]
            row = {"id": key, "state": now.state, "waits": now.state in WAITS, "score": now.score}
            row |= {"points": task.points, "automatic": task.automatic, "versions": versions}
            row |= {"mark": vars(now.mark), "student": task.student if names else ""}
            rows.setdefault(task.question, []).append(row)
        progress = [
            {"name": name, "all": len(rows[name]), "open": sum(r["waits"] for r in rows[name])}
            for name in sorted(filter(rows.__contains__, rubrics), key=lambda n: not rubrics[n])
        ]
        if question not in rows and progress:
            question = min(progress, key=lambda one: not one["open"])["name"]
        mine, rubric = rows.get(question or "", []), rubrics[question or ""]
        comments = Counter(filter(None, (row["mark"]["comment"] for row in mine)))
        return {
            "sheet": self.sheet,
            "marker": self._log.marker,
            "command": self.command,
            "is_counted": _ids(current) == self._index["counted"],
            "progress": progress,
            "question": question,
            "rows": mine,
            "rubric": [asdict(item) | {"disputed": differ(item.entries)} for item in rubric],
            "comments": [text for text, _ in comments.most_common()],
        }

    def answer(self, key: str, names: bool, whole: bool) -> dict[str, Any]:
        """One task as HTML."""
        task = self._tasks[key]
        work = _read(self._folder / work_file(task.student))
        view, question = work["views"][task.question], self._index["questions"][task.question]
        cells = _cells(work["cells"] if whole else view["cells"])
        if not names:
            cells = [replace(cell, text=LOGIN.sub(r"\1…", cell.text)) for cell in cells]
        return {
            "seen": view["seen"],
            "notes": [*map(markup, view["notes"])],
            "cells": as_html(cells, " ".join(view["notes"])),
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
        """Change an item of the rubric of the task `key`, for everyone."""
        task = self._tasks[key]
        if not abs(points) <= task.points:
            raise SheetError(f"An item's points must be within ±{task.points:g}.")
        rubric = rubric_of(task.question, self._index["questions"][task.question]["rubric"], {})
        self._log.add(rubric[item].about, points, replaces)

    def conflicts(self) -> int:
        return sum(map(differ, self._log.current().values()))


def _ids(current: Current) -> list[str]:
    return sorted(entry.id for entries in current.values() for entry in entries)


def _cells(stored: list[dict[str, Any]]) -> list[Cell]:
    return [Cell(**fields) for fields in stored]


def _read(path: Path) -> dict[str, Any]:
    try:
        stored = json.loads(path.read_bytes())
        check_format(stored["format"], path, FORMAT)
    except (ValueError, KeyError, TypeError, FileNotFoundError):
        raise SheetError(f"{path} is damaged or gone. Grade again, which renews it.") from None
    return stored
