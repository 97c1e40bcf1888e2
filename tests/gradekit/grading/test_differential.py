"""The mark is what the student saw in a real kernel, or a person is told."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import pytest
from nbclient import NotebookClient
from traitlets.config import Config

from benchmarks.classroom import ROOT
from gradekit.sheets.clicked_options import saved_text
from lecturekit.cli import main
from tests.gradekit.grading.corpus import CORPUS, questions
from tests.gradekit.grading.tiny import grade, rows, write

VERDICT = re.compile(r"^[✓✗…○] (\w+): ([a-z ]+) \(([\d.]+) of", re.MULTILINE)
pytestmark = pytest.mark.kernels
each_student = pytest.mark.parametrize("name", CORPUS)


@pytest.fixture(scope="session")
def graded(tmp_path_factory):
    """A student's row of grades.csv, with any reason for a review. Each class is graded once."""
    folders = {}

    def row(name):
        sheet = CORPUS[name].sheet
        if sheet not in folders:
            folders[sheet] = folder = tmp_path_factory.mktemp("class")
            for other, student in CORPUS.items():
                if student.sheet == sheet:
                    files = {"sheet.ipynb": student.content(), **student.files}
                    write(folder / "in" / other, files)
            grade(sheet, folder / "in", folder / "out", "--seed", 3)
        review = rows(folders[sheet] / "out/review.csv").get(name, {"reason": ""})
        return rows(folders[sheet] / "out/grades.csv")[name] | {"reason": review["reason"]}

    return row


@pytest.fixture
def sockets():
    with TemporaryDirectory() as folder:  # pytest's own can be too long a path for a socket
        yield Path(folder)


def test_the_corpus_is_large_and_few_right_notebooks_are_flagged():
    right = [student for student in CORPUS.values() if not student.loses]
    assert len({student.content() for student in CORPUS.values()}) >= 60
    assert 10 * sum(bool(student.flag) for student in right) <= len(right)


@each_student
def test_the_grade_is_fair_or_flagged_with_its_cell_and_cause(graded, name):
    student, row = CORPUS[name], graded(name)
    if student.flag:
        assert row["status"] == "review"
        assert student.flag in row["reason"] and re.search(r"Cell \d+", row["reason"])
    else:
        assert (row["status"], row["reason"]) == ("graded", "")
        assert float(row["score"]) == float(row["max_score"]) - student.loses


@each_student
def test_a_kernel_the_check_command_and_the_grader_agree(graded, name, sockets, tmp_path, capsys):
    student, row = CORPUS[name], graded(name)
    for folder in tmp_path / "kernel", tmp_path / "check":
        write(folder, {"sheet.ipynb": student.content(), **student.files, **student.kept})
        shutil.copytree(ROOT / "exercises/practice", folder / "practice")
    notebook = nbformat.reads(student.content(), 4)
    where = {"metadata": {"path": tmp_path / "kernel"}}
    # Over TCP, two kernels that start together now and then choose the same port.
    config = Config(KernelManager={"transport": "ipc", "ip": str(sockets / "kernel")})
    NotebookClient(
        notebook, kernel_name="python3", allow_errors=True, resources=where, config=config
    ).execute()
    seen = verdicts("\n".join(map(saved_text, notebook.cells)))
    assert seen.keys() == {question.name for question in questions(student.sheet)}
    assert all(word == "correct" for word, _ in seen.values()) == (not student.loses)

    capsys.readouterr()
    main(["check", str(tmp_path / "check/sheet.ipynb")])
    if row["status"] == "graded":
        assert verdicts(capsys.readouterr().out) == seen
        for question in questions(student.sheet):
            word, score = seen[question.name]
            assert float(row[question.name]) == (question.points if word == "waiting" else score)


def verdicts(text):
    """Each answer's last verdict and score."""
    return {name: (word, float(score)) for name, word, score in VERDICT.findall(text)}
