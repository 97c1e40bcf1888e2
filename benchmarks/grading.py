"""`lecturekit grade` on generated classes, against a fresh kernel a notebook through nbclient."""

import csv
import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import psutil

from benchmarks.classroom import ORDINARY, ROOT, SHEET, canvas_class
from benchmarks.measure import report
from gradekit import notebooks

COMMAND = [sys.executable, "-c", "import sys, lecturekit.cli as c; sys.exit(c.main())", "grade"]


@dataclass
class Cost:
    cpu: float  # seconds a submission, in all processes
    clock: float  # seconds for the class
    memory: float  # MB, at the grader's peak


def main() -> None:
    peer, mixed = _nbclient(), _grade(300, troublesome=True)
    detail = f"{mixed.cpu:.3f} s against {peer:.2f} s each; {mixed.clock:.0f} s on the clock"
    report("Grading 300, a tenth troublesome, against nbclient", mixed.cpu / peer, 0.1, detail)
    small, large = _grade(300, troublesome=False), _grade(3000, troublesome=False)
    detail = f"{large.cpu:.3f} s against {small.cpu:.3f} s each; {large.clock:.0f} s on the clock"
    report("Grading 3,000 against 300: time a submission", large.cpu / small.cpu, 1.1, detail)
    detail = f"{large.memory:.0f} MB against {small.memory:.0f} MB"
    report("Grading 3,000 against 300: memory", large.memory / small.memory, 1.1, detail)


def _grade(size: int, troublesome: bool) -> Cost:
    """Run the whole command with its default limits, and make sure of every score."""
    with TemporaryDirectory() as scratch:
        archive, out = Path(scratch, "class.zip"), Path(scratch, "out")
        works = canvas_class(archive, size, troublesome)
        cpu, clock, peak = _cpu(), time.perf_counter(), 0
        command = [*COMMAND, SHEET, archive, "--out", out]
        grader = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while grader.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, grader.memory_info().rss)
            time.sleep(0.1)
        cost = Cost((_cpu() - cpu) / size, time.perf_counter() - clock, peak / 2**20)
        with (out / "grades.csv").open(encoding="utf-8-sig") as file:
            scores = {row["student"]: row["score"] for row in csv.DictReader(file)}
    assert scores == {student: str(work.score or "") for student, work in works.items()}
    return cost


def _nbclient() -> float:
    """CPU seconds to run a notebook, over one of each ordinary kind. None of them hangs."""
    start = _cpu()
    for work in ORDINARY:
        notebook = nbformat.from_dict(work.notebook() | {"nbformat_minor": 4})
        for cell in notebook.cells:
            cell.pop("id", None)
            cell.source = "".join(cell.source)
        notebooks.execute(notebook, ROOT / "exercises")
    return (_cpu() - start) / len(ORDINARY)


def _cpu() -> float:
    """Of this process, and of all below it that have ended."""
    return sum(os.times()[:4])


if __name__ == "__main__":
    main()
