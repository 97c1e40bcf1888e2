"""Every kind of question, for practice and as an exam."""

import json
import re
import shutil
from contextlib import chdir
from unittest.mock import patch

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from gradekit import notebooks
from gradekit.authoring.build import build
from gradekit.authoring.new_sheet import scaffold
from gradekit.errors import SheetError
from gradekit.grading.automatic.autograde import autograde, workers_for
from gradekit.grading.check_sheet import check
from gradekit.grading.key.answer_key import make_key
from gradekit.grading.key.solution import load
from gradekit.grading.key.student_copy import student_copy
from gradekit.grading.limits import Limits
from gradekit.grading.sandbox.confining import obstacle
from gradekit.grading.submissions.documents import read_document
from gradekit.sheets.answer_boxes import PLACEHOLDER
from gradekit.sheets.judging import judge
from gradekit.sheets.questions import read_practice
from gradekit.sheets.run_cases import try_here
from tests.gradekit.authoring.authors import edit
from tests.gradekit.sheets.midterm import AUTOMATIC, RIGHT, answered, write_solution

ADA = {"login =": 'login = "Ada "'}
WRONG = {
    "share =": ("share = given['red'] / given['blue']", "Divide by all the rows, not by "),
    "pure =": ("pure = 'abc'", "It has two classes."),
    "def widest_gap": ("def widest_gap(v):\n    return np.diff(v).argmin()", "narrowest"),
    "class Majority": (RIGHT["class Majority"].replace("max(self.y", "min([0, 1]"), "rarest"),
    "model =": ("model = DecisionTreeClassifier(max_depth=1).fit(X, y)", "too few"),
    "def bootstraps": ("def bootstraps(n):\n    while True: yield range(n)", "with replacement"),
    "def shares": ("def shares(c):\n    return c / c.sum()", "Refuse a negative"),
    "def plot_curve": (RIGHT["def plot_curve"].replace(" + 1", ""), "first depth is 1"),
    "centred =": ("centred = table - table.to_numpy().mean()", "each column"),
}
MISTAKEN = {start: code for start, (code, _) in WRONG.items()}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("midterm")
    solution = write_solution(folder / "solutions")
    practice = build(solution, folder / "practice")
    return {
        "solution": solution,
        "practice": practice,
        "exam": build(solution, folder / "exam", True),
    }


@pytest.fixture(scope="module")
def marked(built):
    exam = make_key(built["solution"], 5, Limits())
    with workers_for(exam, not obstacle(), []) as workers:
        yield lambda mode, answers: autograde(
            read_document("a.ipynb", answered(built[mode], answers)), exam, workers
        )


def seen(blank, answers):
    """What a student's cells display."""
    cells, shown = json.loads(answered(blank, answers))["cells"], []
    with (
        chdir(blank.parent),
        patch("gradekit.sheets.sheet.display", shown.append),
    ):
        exec("\n".join(cell["source"] for cell in cells if cell["cell_type"] == "code"), {})
    return [one.text for one in shown]


@pytest.mark.parametrize("mode", ["practice", "exam"])
@pytest.mark.slow
def test_the_grader_takes_any_right_answer_and_names_each_mistake(marked, mode):
    right, wrong = marked(mode, RIGHT | ADA), marked(mode, MISTAKEN | ADA)
    assert (sum(result.score for result in right.results), right.flags) == (AUTOMATIC, {})
    assert (sum(result.score for result in wrong.results), wrong.flags) == (1, {})
    for result, (_, mistake) in zip(wrong.results, WRONG.values(), strict=False):
        assert mistake in result.mistake, result


def test_practice_says_the_same(built):
    summary = seen(built["practice"], RIGHT)[-1]
    assert summary.startswith("9 of 9 questions correct, 13 of 13 points; 1 written answer not")
    told = "\n".join(seen(built["practice"], MISTAKEN))
    assert [mistake for _, mistake in WRONG.values() if mistake not in told] == []


def test_an_exams_checks_say_the_same_for_right_and_wrong_answers_of_every_kind(built):
    right, wrong = (seen(built["exam"], answers | ADA) for answers in (RIGHT, MISTAKEN))
    assert right == wrong and sum(": right form" in text for text in wrong) == 9
    assert wrong[-1].startswith("9 of 9 answers have the right form")
    assert notebooks.read(built["exam"]).cells[0].source.startswith("**This is an exam.**")


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        ("share = 'half'", "should be a single number, but yours is text"),
        ("pure = 'ae'", "Choose from a, b, c"),
        ("centred = 0", "should be a table,"),
        ("def widest_gap(v): return v[99]", "IndexError"),
        ("def widest_gap(v): print(1)", "`return` missing"),
        ("model = X", "has no attribute 'predict'"),
    ],
)
def test_an_exam_checks_the_form(built, answer, advice):
    [start] = [start for start in RIGHT if answer.startswith(start)]
    told = "\n".join(seen(built["exam"], {start: answer} | ADA))
    assert advice in told and "wrong form (up to" in told and "Expected" not in told


def test_an_exams_files_hold_no_answer(built):
    files = [path for path in built["exam"].parent.rglob("*") if path.is_file()]
    text = "\n".join(path.read_text(encoding="utf-8") for path in files)
    secrets = [mistake for _, mistake in WRONG.values()]
    secrets += ["One class", "Small leaves", "follow the noise", "8128", "new_X", "0.93", "gaps"]
    assert len(files) == 2 and [secret for secret in secrets if secret in text] == []
    for question in read_practice(built["exam"].parent, "midterm"):
        variants = [vars(question), *question.own_variants]
        known = {repr(case.expected) for one in variants for case in one["cases"]}
        assert known <= {"None"}
        assert not question.variants and not question.check


def test_practice_files_hold_no_rubric_and_none_of_the_exams_numbers(built):
    share, *_, written = read_practice(built["practice"].parent, "midterm")
    assert (len(share.variants), share.own_variants, written.rubric) == (50, [], {})


def test_numbers_follow_the_login_or_the_draw_and_the_grader_follows_them(built, marked):
    def typed(mode, choice):
        red, blue = map(int, re.findall(r"\d+", seen(built[mode], choice)[0]))
        return {"share =": f"share = {red / (red + blue)}"}

    bob, again = {"login =": "login = 'bob'"}, {"given =": "given = sheet.numbers('share', 2)"}
    assert typed("exam", ADA) == typed("exam", {"login =": 'login = "ada"'}) != typed("exam", bob)
    for mode, own, other in ("exam", ADA, bob), ("practice", again, {}):
        assert marked(mode, own | typed(mode, own)).results[0].score == 1
        assert marked(mode, other | typed(mode, own)).results[0].score == 0


@pytest.mark.parametrize("login", ['login = ""', "login = input()", "pass"])
def test_an_exam_without_a_login_is_flagged(marked, login):
    assert "No login" in marked("exam", RIGHT | {"login =": login}).flags["share"]


def test_a_draw_that_cannot_be_read_is_flagged(marked):
    answers = {"given =": "n = 7\nsheet.numbers('share', draw=n)", "share =": "share = 0.1"}
    assert "which draw" in marked("practice", answers).flags["share"]


def test_the_check_command_accepts_a_finished_exam(built, tmp_path):
    shutil.copytree(built["exam"].parent / "practice", tmp_path / "practice")
    work, said = answered(built["exam"], RIGHT | ADA), []
    (tmp_path / "mine.ipynb").write_bytes(work)
    assert not check(tmp_path / "mine.ipynb", said.append, tmp_path)
    assert "overfit: not answered" in said[-2] and "box is still empty" in said[-2]
    (tmp_path / "mine.ipynb").write_bytes(work.replace(PLACEHOLDER.encode(), b"It fits noise."))
    assert check(tmp_path / "mine.ipynb", said.append, tmp_path)
    assert said[-1].strip() == seen(built["exam"], RIGHT | ADA)[-1]


def test_a_plain_build_does_not_put_answers_beside_an_exam(built):
    with pytest.raises(SheetError, match="is an exam"):
        build(built["solution"], built["exam"].parent)


@pytest.fixture
def source(tmp_path):
    return scaffold(tmp_path / "ranges")


def test_a_probe_may_carry_no_solution(source):
    edit(source, "points=2,", "points=2, probe=lambda f, v: f(v) == spread(v),")
    with pytest.raises(SheetError, match="cell 5.*uses the solution's `spread`"):
        load(source)
    edit(
        source,
        "def spread",
        "### BEGIN SOLUTION\ndef top(v): return max(v)\n### END SOLUTION\ndef spread",
    )
    edit(source, "== spread(v)", "== top(v)")
    with pytest.raises(SheetError, match="`top` is solution code"):
        load(source)


def test_a_check_that_uses_the_solution_stays_with_the_grader(source):
    edit(source, "points=2,", "points=2, check=lambda a, v: 0 <= a - spread(v) + 1e-9 < 1,")
    declared = load(source).declared[0]
    graded, shipped = declared.graded, declared.practice
    assert shipped.check is None and "the solution's `spread`" in declared.warning
    for answer, statuses in [
        (lambda v: max(v) - min(v), ("passed", "passed")),
        (lambda v: max(v) - min(v) + 0.5, ("passed", "accepted")),
        (max, ("failed", "failed")),
    ]:
        results = (judge(one, try_here(one, {"spread": answer})) for one in (graded, shipped))
        assert tuple(result.status for result in results) == statuses


def test_a_check_that_breaks_on_an_answer_of_the_right_form_is_flagged(marked):
    marks = marked("practice", {"def widest_gap": "def widest_gap(v): return 0.5"})
    assert "check breaks" in marks.flags["widest_gap"]
    assert not marked("practice", {"def widest_gap": "def widest_gap(v): return None"}).flags


@pytest.mark.parametrize("exam", [False, True])
def test_nbgraders_hidden_parts_never_reach_students(source, exam):
    notebook, solution = notebooks.read(source), {"nbgrader": {"solution": True, "grade_id": "x"}}
    notebook.cells += [
        new_code_cell("seen = 1\n### BEGIN HIDDEN TESTS\nassert 'secret'\n### END HIDDEN TESTS"),
        new_code_cell("unmarked = 'secret'", metadata=solution),
        new_markdown_cell("A secret.", metadata=solution),
        new_markdown_cell("Seen.\n=== BEGIN MARK SCHEME ===\nsecret\n=== END MARK SCHEME ==="),
        new_markdown_cell("Seen.\n=== BEGIN SOLUTION ===\nsecret\n=== END SOLUTION ==="),
    ]
    notebooks.write(notebook, source)
    text = json.dumps(student_copy(load(source), exam))
    assert text.lower().count("seen") == 3 and "secret" not in text and "nbgrader" not in text


@pytest.mark.parametrize(
    ("declaration", "cause"),
    [
        ("sheet.written('why', points=1, rubric={'a': 1})", "needs its model answer above"),
        ("sheet.written('why', points=1, rubric={'a': 5})", "up to ±1"),
        ("n = 1\nsheet.value('n', points=1, numbers=dict)", "go together"),
        ("n = 1\nsheet.value('n', points=1, numbers=dict, text='?')", "a function of them"),
        ("n = lambda: 1\nsheet.value('n', points=1, numbers=lambda r: {}, text='?')", "one answer"),
        ("n = lambda: 1\nsheet.value('n', points=1, numbers=lambda r: {}, text='{{x}}')", "'x'"),
    ],
)
def test_a_faulty_declaration_is_named(source, declaration, cause):
    edit(source, "sheet.summary()", declaration)
    with pytest.raises(SheetError, match=f"cell 12.*{cause}"):
        load(source)


def test_a_quiz_draws_its_numbers_and_its_right_letter(source):
    quiz = (
        "larger = lambda a, b: 'a' if a > b else 'b'\n"
        "sheet.quiz('larger', points=1, text='?', options={'{{a:.1f}}': 'A', '{{b:.1f}}': 'B'},"
        " numbers=lambda rng: dict(zip('ab', rng.permutation(9) * 1.0)))"
    )
    edit(source, "sheet.summary()", quiz)
    question = load(source).questions[-1]
    for variant in (question.variant(None, draw) for draw in range(1, 9)):
        right, wrong = sorted("ab", key=lambda k: -float(variant.options[k]))
        results = [judge(variant, try_here(variant, {"larger": k})) for k in (right, wrong)]
        assert [(r.score, r.message) for r in results] == [(1, right.upper()), (0, wrong.upper())]


def test_a_second_guess_after_the_check_is_flagged_in_an_exam(marked):
    answers = RIGHT | ADA | {"pure =": RIGHT["pure ="] + "\nshare = 0.5"}
    assert "second, different answer" in marked("exam", answers).flags["share"]
    assert not marked("practice", answers).flags


def test_a_figure_needs_numbers(source):
    edit(source, "sheet.summary()", 'sheet.value("n", points=1, figure=lambda n: n)')
    with pytest.raises(SheetError, match="`figure` needs `numbers`"):
        load(source)
