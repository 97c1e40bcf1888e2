"""The course's sheets, loaded once, and a quick way to try a wrong answer on many seeds."""

import gc
import linecache
import signal
import sys
import tomllib
import warnings
from collections import Counter
from contextlib import chdir, contextmanager
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from gradekit import notebooks
from gradekit.grading.key.solution import code_cells, load, read_solution
from gradekit.sheets.call_answer import attempt
from gradekit.sheets.judging import is_right
from gradekit.sheets.recording import Recording
from gradekit.sheets.time_limits import OutOfTime
from lecturekit.sheets import Sheet

ROOT = Path(__file__).parents[2]
STEMS = sorted(path.stem for path in (ROOT / "solutions").glob("*.ipynb"))
WEEKLY = [stem for stem in STEMS if stem not in ("00_warm_up", "13_project", "14_revision")]
CPU_SECONDS = 0.2  # for one call. A busy machine does not use these up, as it would a clock's.


def read_table(name):
    """The tables in the folder `name`, which has a file for each sheet."""
    files = sorted(Path(__file__).with_name(name).glob("*.toml"))
    return tomllib.loads("\n".join(path.read_text(encoding="utf-8") for path in files))


def run_here(cells, on_declaration=None):
    """Run a course sheet's code cells in this process, where tests can call what they define."""
    namespace, recording = {"__name__": "__main__"}, Recording(on_declaration=on_declaration)
    with (
        chdir(ROOT / "solutions"),
        patch.object(Sheet, "recording", recording),
        warnings.catch_warnings(action="ignore"),
    ):
        for source in cells.values():
            label = f"<cell {hash(source):x}>"
            linecache.cache[label] = (len(source), None, source.splitlines(keepends=True), label)
            exec(compile(source, label, "exec"), namespace)
    return namespace


@cache
def solution(stem):
    """A solution's notebook, and its declarations with their live functions."""
    path, declarations = ROOT / "solutions" / f"{stem}.ipynb", []
    notebook = read_solution(path)
    run_here(code_cells(notebook), lambda _, declaration: declarations.append(declaration))
    return SimpleNamespace(path=path, notebook=notebook, declarations=declarations)


@cache
def loaded(stem):
    return load(ROOT / "solutions" / f"{stem}.ipynb")


def untouched(stem):
    """The variables of a student's copy in which nothing is answered."""
    return run_here(code_cells(notebooks.read(ROOT / "exercises" / f"{stem}.ipynb")))


class CodingQuestion:
    """One question's solution, and its cases on each of `seeds`."""

    def __init__(self, stem, name, seeds):
        sheet, self.name = solution(stem), name
        [self.declaration] = (d for d in sheet.declarations if d.question.name == name)
        cells = (cell.source for cell in sheet.notebook.cells if cell.cell_type == "code")
        [self.source] = (source for source in cells if f"\ndef {name}(" in f"\n{source}")
        self.draws = [self.declaration.draw(seed) for seed in seeds]
        keyed = [[(repr(case.args), case) for case in draw.cases] for draw in self.draws]
        uses = Counter(key for cases in keyed for key, _ in cases)
        # The fixed cases go first: one try of such a case settles its group on every seed.
        self._cases = [sorted(cases, key=lambda pair: -uses[pair[0]]) for cases in keyed]

    def answer(self, source):
        """The notebook's names, with `source` run in place of the solution's cell."""
        namespace = dict(self.declaration.namespace)
        with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
            exec(source, namespace)
        return namespace

    def edited(self, edits):
        """The answer after the replacements old, new, old, new and so on."""
        source = self.source
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            assert old in source, f"`{old}` is not in the solution of {self.name}"
            source = source.replace(old, new)
        return self.answer(source)

    def failed_groups(self, namespace):
        """For each seed, the groups that this answer fails."""
        right, failures = {}, []
        for draw, cases in zip(self.draws, self._cases, strict=True):
            failed = set()
            for key, case in cases:
                if case.group in failed:
                    continue
                if key not in right:
                    with cpu_limit():
                        outcome = attempt(namespace, self.name, case.args, probe=draw.probe)
                    right[key] = is_right(draw, case, outcome)
                if not right[key]:
                    failed.add(case.group)
            failures.append(frozenset(failed))
        return failures


def coding_questions(stem, seeds):
    declared = (declaration.question for declaration in solution(stem).declarations)
    return [CodingQuestion(stem, q.name, seeds) for q in declared if q.kind == "code"]


@contextmanager
def cpu_limit():
    """Stop an endless loop before it fills the memory."""
    if not hasattr(signal, "setitimer"):  # on Windows, only the check's own limit stops it
        yield
        return

    def ring(*_):
        if not isinstance(sys.exception(), OutOfTime):
            raise OutOfTime

    gc.disable()  # a full collection could take the whole allowance
    handler = signal.signal(signal.SIGPROF, ring)
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS, CPU_SECONDS)  # NumPy can swallow one
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)
        gc.enable()
