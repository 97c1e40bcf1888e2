"""What the notebook's check finds out about a slip also comes back from the grader's worker."""

from benchmarks.classroom import Work
from gradekit.grading.results.report import diagnoses
from tests.gradekit.grading.tiny import OPENING, grade, notebook, write, write_sheet

SLIP = "def gini(counts):\n    counts += 1\n    return counts.sum() // counts[0]"


def test_a_changed_argument_and_a_suspect_line_are_named(marked, answer_key):
    text = diagnoses(marked(Work(answers={"gini": SLIP})), answer_key)["gini"].text
    assert "changes its input `counts`" in text and "`counts.sum() // counts[0]`" in text


def test_a_feedback_page_has_the_diagnosis_and_the_pictures(tmp_path):
    solution = "def ordered(x):\n    ### BEGIN SOLUTION\n    return sorted(x)\n    ### END SOLUTION"
    ask = 'sheet.code("ordered", points=1, cases={"a": lambda rng, n: (rng.random(n + 1),)})'
    sheet = write_sheet(tmp_path, [OPENING, solution, ask])
    work = notebook([OPENING, "def ordered(x):\n    return sorted(x, reverse=True)"])
    write(tmp_path, {"in/ada.ipynb": work})
    grade(sheet, tmp_path / "in", tmp_path / "out")
    page = (tmp_path / "out/feedback/ada.html").read_text(encoding="utf-8")
    assert "in reverse order" in page and 'alt="Expected: ' in page and 'alt="Yours: ' in page
