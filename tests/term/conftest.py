import pytest

from lecturekit.sheets import notebooks
from tests.grading.conftest import confinable  # noqa: F401
from tests.term.weekly import write_week


@pytest.fixture
def course(tmp_path, monkeypatch):
    """An instructor's copy with one week, as the working folder. Hand-outs get no outputs."""
    write_week(tmp_path / "course", "week1")
    monkeypatch.chdir(tmp_path / "course")
    monkeypatch.setattr(notebooks, "execute", lambda *_: None)
    return tmp_path / "course"
