"""Model-written mistakes on the course's sheets are diagnosed with the right cause."""

import re
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from gradekit.sheets.call_answer import attempt
from gradekit.sheets.judging import judge
from gradekit.sheets.questions import read_practice
from gradekit.sheets.run_cases import try_cases
from gradekit.sheets.try_corrections import with_located_mistake
from tests.course.sheets import ROOT, cpu_limit, read_table, solution
from tests.gradekit.sheets.answers import defined

SLIPS = read_table("slips")
CAUSES = tomllib.loads(Path(__file__).with_name("slip_causes.toml").read_text(encoding="utf-8"))


def named_in(message, kind):
    return [cause for cause, words in CAUSES[kind].items() if re.search(words, message)]


def feedback(stem, name, code, with_declared=False):
    """Return the result that the grader gives, and the result that a notebook's check gives."""
    [question] = (one for one in read_practice(ROOT / "exercises", stem) if one.name == name)
    if not with_declared:
        question = replace(question, mistakes=[])
    names = defined(code, solution(stem).declarations[0].namespace)

    def call(case, _):
        with cpu_limit():
            return attempt(names, name, case.args), 0

    result = judge(question, try_cases(question, call))
    return result, with_located_mistake(result, question, names)


def findings(stem, name, code):
    """Return what the feedback names, with the keys of the tables in `slips`."""
    graded, checked = feedback(stem, name, code)
    found = {"causes": named_in(graded.message, "causes")}
    if line := re.search(r"line (\d+) of the cell", checked.message):
        [found["correction"]] = named_in(checked.message, "corrections")
        found["line"] = int(line[1])
    if graded.pictures:
        found["drawn"] = True
    return found


@pytest.mark.slow
@pytest.mark.parametrize("stem", SLIPS)
def test_each_mistake_gets_its_cause_without_help_from_declared_mistakes(stem):
    found, expected = {}, {}
    for name, slips in SLIPS[stem].items():
        for label, slip in slips.items():
            expected[name, label] = slip
            found[name, label] = {"code": slip["code"], **findings(stem, name, slip["code"])}
    assert found == expected


@pytest.mark.slow
def test_a_coalition_that_is_not_reset_is_not_blamed_on_the_helper():
    stem, name = "07_local_explanations", "team_shapley"
    code = SLIPS[stem][name]["starts the coalition once, outside the loop"]["code"]
    _, checked = feedback(stem, name, code, with_declared=True)
    assert "`S = []`" in checked.message and "summary_value" not in checked.message
