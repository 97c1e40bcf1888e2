"""The manual's examples run, and print what the manual shows."""

import re
import shlex
from pathlib import Path

import pytest

from benchmarks.classroom import ANSWERS, Work
from gradekit.course.copying import copy_course
from lecturekit.cli import main

DOCS = Path(__file__).parents[1] / "docs"
CLASS = {  # generated students
    "studenta_101": Work(),
    "studentb_102": Work(answers={"entropy": ANSWERS["entropy"].replace("log2", "log")}),
    "studentc_103": Work(answers={"gini_by_hand": "gini_by_hand = np.load('mine.npy')"}),
}
GRADEBOOK = """\
Student,ID,Section,02 Impurity (7)
Points Possible,,,15
Student A,101,1,
Student B,102,1,
Student C,103,1,
Student D,104,1,
"""


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def follow(block, monkeypatch, capsys):
    """Run each `$ command`. The lines below it must be printed, where … stands for any text."""
    for step in block.split("$ ")[1:]:
        command, *shown = step.splitlines()
        program, *words = shlex.split(command)
        if program == "cd":
            monkeypatch.chdir(*words)
            continue
        assert program == "lecturekit" and main(words) in (0, 1)
        printed = capsys.readouterr().out
        pattern = ".*".join(re.escape(line.strip()).replace("…", ".*") for line in shown)
        assert shown and re.search(pattern, printed, re.DOTALL), f"{command}\n{printed}"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
def test_the_students_guide(monkeypatch, capsys):
    """tests/test_wheel.py runs its first step, which makes the copy."""
    copy_course(Path())
    Path("exercises/02_impurity.ipynb").write_bytes(CLASS["studentb_102"].content())
    follow("".join(blocks("for-students.md", "console")), monkeypatch, capsys)


@pytest.mark.slow
def test_the_instructors_guide(monkeypatch, capsys):
    follow("".join(blocks("for-instructors.md", "console")), monkeypatch, capsys)


@pytest.mark.slow
@pytest.mark.usefixtures("confinable")
def test_the_assistants_guide(monkeypatch, capsys):
    Path("download").mkdir()
    for number, (student, work) in enumerate(CLASS.items(), 9001):
        Path(f"download/{student}_{number}_02_impurity.ipynb").write_bytes(work.content())
    Path("canvas.csv").write_text(GRADEBOOK)
    first, *rest = blocks("for-assistants.md", "console")
    follow(first, monkeypatch, capsys)
    Path("marks/02/overrides.csv").write_text(*blocks("for-assistants.md", "csv"))
    follow("".join(rest), monkeypatch, capsys)


@pytest.mark.parametrize(
    "page",
    ["trees.md", "explanations.md", "importance.md", "audit.md", "detectors.md", "widgets.md"],
)
def test_the_python_examples_run(page, capsys):
    examples, namespace = blocks(page, "python"), {}
    assert examples
    for example in examples:
        exec(example, namespace)
    printed = capsys.readouterr().out
    assert all(output in printed for output in blocks(page, "text"))
