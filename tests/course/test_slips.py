"""Model-written slips on the course's sheets get the diagnosis that is true of them."""

from dataclasses import replace

import pytest

from gradekit.sheets.call_answer import attempt
from gradekit.sheets.diagnosis import GENERAL, NOT_THE_VALUE
from gradekit.sheets.judging import judge
from gradekit.sheets.questions import read_practice
from gradekit.sheets.run_cases import try_cases
from tests.course.sheets import ROOT, read_table, solution
from tests.gradekit.sheets.test_diagnosis import defined

SLIPS = read_table("slips")
EVERY = [slip for sheet in SLIPS.values() for one in sheet.values() for slip in one.values()]


@pytest.mark.slow
@pytest.mark.parametrize("stem", SLIPS)
def test_a_slip_gets_its_diagnosis_with_no_declared_mistake_to_help(stem):
    questions = {one.name: one for one in read_practice(ROOT / "exercises", stem)}
    told, expected = {}, {}
    for name, slips in SLIPS[stem].items():
        question = replace(questions[name], mistakes=[])
        for label, slip in slips.items():
            names = defined(slip["code"], solution(stem).declarations[0].namespace)

            def call(case, _, name=name, names=names):
                return attempt(names, name, case.args, seconds=2), 0

            result = judge(question, try_cases(question, call))
            told[name, label] = result.message, bool(result.pictures)
            expected[name, label] = slip["says"], slip.get("drawn", False)
    assert told == expected


def test_at_most_one_slip_in_ten_gets_only_the_general_line():
    general = [slip for slip in EVERY if slip["says"] in (GENERAL, NOT_THE_VALUE)]
    assert len(EVERY) >= 100 and len(general) <= len(EVERY) / 10
