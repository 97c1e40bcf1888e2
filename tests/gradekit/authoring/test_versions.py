"""The grader, with notebooks of several versions of one sheet."""

import shutil
from pathlib import Path

import pytest

from gradekit import notebooks
from tests.gradekit.authoring.authors import edit
from tests.gradekit.authoring.weekly import ODD_FIRST, right, run, work, write_week
from tests.gradekit.grading.tiny import grade, rows

pytestmark = pytest.mark.slow


@pytest.fixture
def hand_in(course, tmp_path):
    """Releases the sheet with these changes, and has students answer that version."""

    def answer(students, **changes):
        write_week(course, "week1", **changes)
        run("release", tmp_path / "class", "solutions/week1.ipynb")
        for name, answers in students.items():
            work(tmp_path / "class/exercises/week1.ipynb", answers, course / f"in/{name}.ipynb")

    return answer


def graded():
    return grade("week1", "in", Path("marks"), "--unconfined")


def reasons(course):
    return {name: row["reason"] for name, row in rows(course / "marks/review.csv").items()}


def without_metadata(path):
    notebook = notebooks.read(path)
    notebook.metadata.clear()
    notebooks.write(notebook, path)


def test_each_is_marked_by_their_own_version_and_flagged_if_that_is_not_kept(course, hand_in):
    by_hand = {"total =": "total = 14"}
    hand_in({"old": right("a") | by_hand, "bare": right("a") | by_hand, "lucky": right("c")})
    hand_in({"new": right("c"), "stale": right("a")}, options=ODD_FIRST, numbers="3, 5")
    without_metadata(course / "in/bare.ipynb")
    assert graded() == {
        **dict.fromkeys(["old", "bare", "new"], ("graded", "4")),
        **dict.fromkeys(["lucky", "stale"], ("graded", "3")),
    }
    assert "(a)</strong> even" in (course / "marks/feedback/old.html").read_text()
    shutil.rmtree(course / "solutions/versions")
    assert {name for name, (status, _) in graded().items() if status == "graded"} == {
        "new",
        "stale",
    }
    assert reasons(course).keys() == {"old", "bare", "lucky"}
    assert "`total`" in reasons(course)["bare"] and "`double`" not in reasons(course)["bare"]
    assert "`parity`: The notebook is another version" in reasons(course)["lucky"]


@pytest.mark.parametrize(
    "given",
    [
        "def make(n=3):\n    return np.arange(n)\nnumbers = make()",
        "makers = [np.arange]\nnumbers = makers[0](3)",  # which looks like a link
    ],
)
def test_a_change_of_given_code_is_marked_by_the_students_version(course, tmp_path, given):
    solution = course / "solutions/week1.ipynb"
    edit(solution, "numbers = np.array([1, 2, 4])", given)
    run("release", tmp_path / "class", "week1")
    for name in "old", "bare":
        work(tmp_path / "class/exercises/week1.ipynb", right(), course / f"in/{name}.ipynb")
    without_metadata(course / "in/bare.ipynb")
    edit(solution, "3)", "4)")
    run("release", tmp_path / "class", "week1")
    assert graded() == {"old": ("graded", "4"), "bare": ("graded", "4")}


def test_a_mended_key_counts_for_an_earlier_version_too(course, hand_in):
    hand_in({"right": right("a"), "misled": right("b")}, key="odd")
    hand_in({}, numbers="3, 5")
    assert graded() == {"right": ("graded", "4"), "misled": ("graded", "3")}
    hand_in({}, options={"even": "", "odd": "", "prime": "", "square": ""})
    assert graded()["right"] == ("review", "3") and "more by today's" in reasons(course)["right"]


def test_questions_that_are_replaced_added_or_removed(course, hand_in, capsys):
    hand_in({"first": right() | {"former =": "former = 42"}}, more=["former"])
    hand_in({"second": right() | {"latter =": "latter = 41"}}, more=["latter"])
    assert graded() == {"first": ("graded", "5"), "second": ("graded", "4")}
    assert [rows(course / "marks/grades.csv")["first"][k] for k in ("former", "latter")] == [
        "1",
        "",
    ]
    overrides = "student,question,score,comment\n*,latter,1,\nfirst,latter,1,\n"
    (course / "marks/overrides.csv").write_text(overrides)
    assert graded() == {"first": ("graded", "5"), "second": ("graded", "5")}
    assert "first's version has no `latter`" in capsys.readouterr().out
    (course / "marks/overrides.csv").unlink()
    hand_in({}, more=["former", "latter"])
    assert graded() == {"first": ("review", "5"), "second": ("review", "4")}
    assert "`latter`: The notebook is an earlier version" in reasons(course)["first"]
    hand_in({})
    assert graded() == {"first": ("graded", "4"), "second": ("graded", "4")}
