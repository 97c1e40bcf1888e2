import pytest

from gradekit import notebooks
from gradekit.authoring import build
from gradekit.grading.automatic import earlier_versions
from tests.gradekit.authoring.authors import Author
from tests.gradekit.authoring.weekly import write_week


@pytest.fixture
def course(tmp_path, monkeypatch):
    """An instructor's copy with one week, as the working folder.

    To save time, hand-outs get no outputs and no control runs. test_answer_key.py tests those.
    """
    write_week(tmp_path / "course", "week1")
    monkeypatch.chdir(tmp_path / "course")
    monkeypatch.setattr(notebooks, "execute", lambda *_: None)
    monkeypatch.setattr(build, "refuse_unfair_questions", lambda _: None)
    monkeypatch.setattr(earlier_versions, "run_control", lambda *_: {})
    return tmp_path / "course"


@pytest.fixture
def author(tmp_path, capsys):
    return Author(tmp_path, capsys)
