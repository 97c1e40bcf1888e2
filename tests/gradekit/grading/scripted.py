"""Grading with no notebook run, which is slow: each generated submission states its own marks."""

import json
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from gradekit.grading import grade_class
from gradekit.grading.automatic import earlier_versions
from gradekit.grading.key import answer_key
from gradekit.grading.key.solution import load
from gradekit.grading.results.grades import Marks
from gradekit.sheets.judging import Result
from lecturekit.cli import main
from tests.gradekit.grading.tiny import OPENING, notebook, rows, write

HEADER = "student,question,score,comment,adjust\n"


def work(double=2, total=1, parity=1, **more):
    """For the tiny sheet, of 2 + 1 + 1 points. `more` are further fields of its Marks."""
    scores = {"double": double, "total": total, "parity": parity}
    return notebook([OPENING, json.dumps([scores, more])])


def _mark(document, key):
    scores, more = json.loads(document.cells["2"])
    results = [
        Result(name, points, "passed", points)
        if scores[name] == points
        else Result(name, points, "failed", scores[name], "It is too large.")
        for name, points in key.points.items()
    ]
    return Marks(results, **more)


def run_nothing(monkeypatch, mark):
    """Let `mark(document, key)` give the marks, and run each solution only once in all tests."""
    workers = SimpleNamespace(confinement="none", stop=lambda: None, is_stopped=False)
    monkeypatch.setattr(grade_class, "workers_for", lambda *_: nullcontext(workers))
    monkeypatch.setattr(grade_class, "run_notebook", lambda *_: None)
    monkeypatch.setattr(grade_class, "judge_answers", lambda _, *work: mark(*work))
    monkeypatch.setattr(earlier_versions, "run_control", lambda *_: {})
    monkeypatch.setattr(answer_key, "load", lambda path, _: _loaded(path, path.read_bytes()))


@cache
def _loaded(path, content):
    return load(path, 1)


class Course:
    """The commands, in an empty working folder."""

    def __init__(self, sheet, folder, monkeypatch, capsys):
        run_nothing(monkeypatch, _mark)
        monkeypatch.chdir(folder)
        self.sheet, self._capsys = sheet, capsys

    def run(self, *words, code=0):
        assert main([*map(str, words)]) == code
        return "".join(self._capsys.readouterr())

    def grade(self, files, book=None, overrides=None, out="out", code=0):
        write(Path(f"in-{out}"), files)
        write(Path(out), {} if overrides is None else {"overrides.csv": HEADER + overrides})
        write(Path(), {"book.csv": book} if book else {})
        options = ["--out", out, "--unconfined", *["--gradebook", "book.csv"] * bool(book)]
        return self.run("grade", self.sheet, f"in-{out}", *options, code=code)


def scores():
    return {name: row["score"] for name, row in rows(Path("out/grades.csv")).items()}


def worksheet(*people, first=21):
    """Moodle's. Each is `name,email,group`, or that and a status."""
    text = "Identifier,Full name,Email address,Group,Status,Grade,Maximum grade,"
    text += "Last modified (grade)\n"
    for number, one in enumerate(people, first):
        text += f"Participant {number},{one}{',' * (3 - one.count(','))},,100,-\n"
    return text
