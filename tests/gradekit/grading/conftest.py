import json

import pytest

from benchmarks.classroom import ROOT, SHEET, Work
from gradekit.grading.automatic.autograde import autograde, workers_for
from gradekit.grading.key.answer_key import make_key
from gradekit.grading.limits import Limits
from gradekit.grading.sandbox import confining
from gradekit.grading.submissions.documents import read_document
from tests.gradekit.grading.scripted import Course
from tests.gradekit.grading.tiny import write_sheet


@pytest.fixture(scope="session")
def answer_key():
    return make_key(ROOT / "solutions" / f"{SHEET}.ipynb", 7, Limits(call=0.5))


@pytest.fixture(scope="session")
def workers(answer_key):
    with workers_for(answer_key, not confining.obstacle(), [ROOT]) as started:
        yield started


@pytest.fixture
def marked(answer_key, workers):
    """Marks for a Work, or for a notebook's JSON."""

    def run(work, answer_key=answer_key):
        notebook = work.notebook() if isinstance(work, Work) else work
        return autograde(
            read_document("a.ipynb", json.dumps(notebook).encode()), answer_key, workers
        )

    return run


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The path of a small solution notebook on another topic."""
    return write_sheet(tmp_path_factory.mktemp("course"))


@pytest.fixture
def course(tiny, tmp_path, monkeypatch, capsys):
    return Course(tiny, tmp_path, monkeypatch, capsys)
