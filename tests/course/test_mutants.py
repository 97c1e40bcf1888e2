"""Wrong code loses marks on the course's sheets, and the same marks whatever the seed."""

import pytest

from gradekit.sheets.declarations import PRACTICE_SEED
from tests.course.mutants import mutants
from tests.course.sheets import STEMS, coding_questions, read_table

SEEDS = [PRACTICE_SEED, *range(1, 12)]
EQUIVALENT = read_table("equivalent_mutants")
WRONG_ANSWERS = read_table("wrong_answers")


def wrong_answers(stem, question):
    """Each mutant, declared mistake and written slip, with a label."""
    for line, source in mutants(question.source):
        yield line, question.answer(source)
    declared = question.declaration
    yield from zip(declared.question.mistakes, declared.mistaken_answers(), strict=True)
    for slip, edits in WRONG_ANSWERS.get(stem, {}).get(question.name, {}).items():
        yield slip, question.edited(edits)


@pytest.mark.mutation
@pytest.mark.parametrize("stem", STEMS)
def test_a_wrong_answer_fails_the_same_groups_on_every_seed(stem):
    questions = coding_questions(stem, SEEDS)
    passing, unsteady = [], []
    for question in questions:
        assert not any(question.failed_groups(question.answer(question.source))), question.name
        for label, answer in wrong_answers(stem, question):
            failures = set(question.failed_groups(answer))
            if len(failures) > 1:
                unsteady.append((question.name, label, failures))
            elif not any(failures):
                passing.append((question.name, label))
    equivalent = [
        (name, line) for name, lines in EQUIVALENT.get(stem, {}).items() for line in lines
    ]
    assert unsteady == [], "give these groups a fixed case that catches the answer"
    assert sorted(passing) == sorted(equivalent), "add a case, or list it in equivalent_mutants"
    assert WRONG_ANSWERS.get(stem, {}).keys() <= {question.name for question in questions}


@pytest.mark.parametrize(
    "line, changed",
    [
        ("y = a / b", "y = a // b"),
        ("y = 0 < d <= eps", "y = 0 < d < eps"),
        ("y = a and b", "y = a or b"),
        ("y = ~a", "y = a"),
        ("y += a", "y -= a"),
        ("y = a[1:]", "y = a[2:]"),
        ("y = np.inf", "y = 1000"),
        ("y = -np.inf", "y = 0"),
        ("y = abs(a)", "y = a"),
        ("y = a.argmin(axis=1)", "y = a.argmax(axis=1)"),
        ("y = a.argmin(axis=1)", "y = a.argmin()"),
    ],
)
def test_a_mutant_changes_one_line_even_in_a_helper(line, changed):
    source = "def f(a):\n\n    def helper():\n        {}\n    return a"
    found = mutants(source.format(line))
    assert (changed, source.format(changed)) in found
    assert line not in dict(found)
