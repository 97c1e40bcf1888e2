"""Work on the course's own sheets, as an earlier release had them."""

import shutil
from pathlib import Path

import pytest

from gradekit.grading.automatic.earlier_versions import Versions
from gradekit.grading.key.answer_key import make_key
from gradekit.grading.key.solution import load
from gradekit.grading.limits import Limits
from gradekit.grading.submissions.documents import Document
from gradekit.installed import course_root
from gradekit.sheets.solution_markers import BLANK
from tests.gradekit.authoring.weekly import run, sources
from tests.gradekit.grading.tiny import grade

pytestmark = pytest.mark.slow
WORKED = Path(__file__).parents[1] / "formats/1/course/04_regularization.ipynb"  # by its solution
KEPT = sorted(course_root().glob("solutions/versions/*/*/*.ipynb"))


def test_right_work_keeps_full_marks_and_moves_into_todays_sheet(tmp_path, capsys, confinable):
    (tmp_path / "in").mkdir()
    mine = Path(shutil.copy(WORKED, tmp_path / "in/student.ipynb"))
    assert grade("04", mine.parent, tmp_path / "marks") == {"student": ("graded", "23")}
    run("update", mine)
    said, today = capsys.readouterr().out, course_root() / "exercises" / WORKED.name
    assert "is new." in said and "is no longer asked." in said
    assert {*sources(today)} - {*sources(mine)} <= {c for c in sources(today) if BLANK.search(c)}
    run("check", mine, status=1)
    assert "✗" not in capsys.readouterr().out


@pytest.mark.parametrize("kept", KEPT, ids=lambda path: path.stem)
def test_an_earlier_version_can_be_marked_whole(kept):
    today = make_key(course_root() / "solutions" / kept.name, 7, Limits())
    version = Versions(today, []).of(Document({}, version=kept.parent.name))
    assert not version.doubts
    asked = load(kept).questions
    assert version.exam.points == {one.name: one.points for one in asked if one.points}
