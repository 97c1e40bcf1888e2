"""Every question of the course's own sheets, over many seeds."""

import json
import re
from dataclasses import replace

import nbformat
import pytest

from gradekit import notebooks
from gradekit.grading.key.student_copy import student_copy
from gradekit.sheets.call_answer import attempt
from gradekit.sheets.declarations import PRACTICE_SEED
from gradekit.sheets.judging import judge
from gradekit.sheets.plain_values import same
from gradekit.sheets.questions import practice_path, practice_text, read_practice
from gradekit.sheets.worked_answers import as_pointer, worked_answers
from tests.course.sheets import (
    ROOT,
    STEMS,
    WEEKLY,
    CodingQuestion,
    coding_questions,
    loaded,
    read_table,
    solution,
    untouched,
)

SEEDS = range(1, 13)
each_sheet = pytest.mark.parametrize("stem", STEMS)


def result(question, namespace):
    tried = (
        attempt(namespace, question.name, c.args, probe=question.probe) for c in question.cases
    )
    return judge(question, [*tried])


@each_sheet
@pytest.mark.parametrize("seeds", [SEEDS[:1], pytest.param(SEEDS[1:], marks=pytest.mark.slow)])
def test_solutions_pass_blanks_fail_and_each_mistake_is_named(stem, seeds):
    sheet = solution(stem)
    unanswered = untouched(stem)
    fixed = (one for one in sheet.declarations if not one.numbers)  # test_revision.py has the rest
    for declaration in (one for one in fixed if one.question.kind != "written"):
        for seed in seeds:
            question = declaration.draw(seed)
            where = f"{question.name}, seed {seed}"
            assert result(question, declaration.namespace).score == question.points, where
            blank = result(question, unanswered)
            assert (blank.status, blank.score) == ("blank", 0), where
            for message, wrong in zip(
                question.mistakes, declaration.mistaken_answers(), strict=True
            ):
                verdict = result(question, wrong)
                assert (verdict.status, verdict.mistake) == ("failed", message), where
            if question.kind == "code":
                second = result(question, {question.name: declaration.alternative})
                assert second.status == "passed", f"{where}: {second.evidence}"


@pytest.mark.parametrize(
    "stem, name, slip, score",
    [
        ("02_impurity", "gini", "loops over set(counts)", 0),
        ("05_regression", "best_threshold", "starts its best cost at 1000", 0),
        ("09_dbscan", "gower", "takes 0 for missing", 0),
        ("11_robustness", "omega_alike", "ends with b if b > 0 else nan", 1.5),
        ("12_audit", "unseen_features", "uses (high - low) // 4", 0),
    ],
)
@pytest.mark.slow
def test_a_plausible_wrong_answer_loses_the_same_marks_on_every_seed(stem, name, slip, score):
    question = CodingQuestion(stem, name, [PRACTICE_SEED, *SEEDS])
    wrong = question.edited(read_table("wrong_answers")[stem][name][slip])
    assert {result(draw, wrong).score for draw in question.draws} == {score}


@each_sheet
@pytest.mark.slow
def test_every_group_has_cases_that_the_practice_file_does_not_give_away(stem):
    for question in coding_questions(stem, [PRACTICE_SEED, 1]):
        practice, graded = question.draws
        known = {repr(case.args) for case in practice.cases}
        fresh = {case.group for case in graded.cases if repr(case.args) not in known}
        assert fresh == {case.group for case in graded.cases}, question.name


@each_sheet
def test_the_students_copy_is_not_stale(stem):
    sheet, advice = loaded(stem), "run `make refresh`"
    stored = notebooks.read(ROOT / "exercises" / f"{stem}.ipynb")
    assert [c.source for c in stored.cells] == [c.source for c in student_copy(sheet).cells], advice
    practice = without_text_types(practice_path(ROOT / "exercises", stem).read_text("utf-8"))
    assert notebooks.as_text(nbformat.from_dict(practice.pop("sheet"))) == notebooks.as_text(stored)
    worked = worked_answers(sheet.notebook)
    for question in practice["questions"]:
        assert question.pop("worked") == as_pointer(worked[question["name"]]), advice
    # A busy machine would take the project's cells for slow ones.
    untimed = [replace(one.practice, cell_seconds=0) for one in sheet.declared]
    fresh = practice_text(untimed)
    assert same(practice, without_text_types(fresh), 1e-6), advice


def without_text_types(practice):
    """A column of text has the type `object` in pandas 2, and `str` in pandas 3."""
    return json.loads(re.sub(r'"dtype": ?"object"', '"dtype": "str"', practice))


@each_sheet
def test_right_answers_pass_the_stored_checks_with_this_pythons_libraries(stem):
    stored = {question.name: question for question in read_practice(ROOT / "exercises", stem)}
    for declaration in solution(stem).declarations:
        question = stored[declaration.question.name]
        if question.kind in ("code", "value") and not declaration.numbers:
            assert result(question, declaration.namespace).status == "passed", question.name


@each_sheet
def test_no_solution_reaches_the_student(stem):
    notebook = notebooks.read(ROOT / "exercises" / f"{stem}.ipynb")
    given = "\n".join(cell.source for cell in notebook.cells)
    given += practice_path(ROOT / "exercises", stem).read_text(encoding="utf-8")
    source = "\n".join(cell.source for cell in solution(stem).notebook.cells)
    regions = re.findall(r"BEGIN SOLUTION[^\n]*\n(.*?)\n[^\n]*END SOLUTION", source, re.DOTALL)
    assert regions and "SOLUTION" not in given
    assert [region for region in regions if len(region) > 30 and region.strip() in given] == []


@each_sheet
def test_questions_are_complete_and_cover_the_lectures_objectives(stem):
    questions = [declaration.question for declaration in solution(stem).declarations]
    for question in questions:
        if question.kind == "code":
            assert len(question.mistakes) >= 2 and len(question.hints) >= 2, question.name
    folder = "solutions" if stem == "00_warm_up" else "notebooks"  # the start page has none
    opening = notebooks.read(ROOT / folder / f"{stem}.ipynb").cells[0].source
    objectives = {int(number) for number in re.findall(r"^(\d)\. ", opening, re.MULTILINE)}
    assert {question.objective for question in questions} == objectives


@pytest.mark.parametrize("stem", WEEKLY)
def test_a_sheet_ends_with_an_open_question_and_its_figure(stem):
    code = [cell for cell in solution(stem).notebook.cells if cell.cell_type == "code"]
    *_, figure, summary = (cell for cell in code if not cell.source.startswith("sheet.written("))
    assert figure.source.startswith("### BEGIN SOLUTION")
    assert solution(stem).declarations[-1].question.points == 0
    assert summary.source == "sheet.summary()"
    assert any("image/png" in output.get("data", {}) for output in figure.outputs)


def test_the_course_has_a_sheet_for_each_lecture_and_enough_questions():
    assert sorted(path.stem for path in (ROOT / "notebooks").glob("*.ipynb"))[1:] == STEMS[1:]
    assert sorted(path.stem for path in (ROOT / "exercises").glob("*.ipynb")) == STEMS
    kinds = [d.question.kind for stem in STEMS for d in solution(stem).declarations]
    assert kinds.count("code") >= 40 and kinds.count("quiz") >= 36
