"""Copies are flagged, and a generated class of honest students is not."""

import random
import re
from itertools import product

import pytest

from benchmarks.classroom import ROOT, SHEET
from gradekit.grading.automatic.copied_work import Copies
from gradekit.grading.key.answer_key import make_key
from gradekit.grading.limits import Limits
from gradekit.grading.submissions.documents import read_document
from lecturekit.cli import main
from tests.gradekit.grading.corpus import on_sheet_02, worked
from tests.gradekit.grading.tiny import grade, notebook, rows, write
from tests.gradekit.sheets.midterm import answered, write_solution

SHARES = ["counts / counts.sum()", "counts / sum(counts)", "np.array(counts) / np.sum(counts)"]
GINI = ["1 - (P**2).sum()", "1 - np.sum(P * P)", "(P * (1 - P)).sum()", "1 - P @ P"]
ENTROPY = ["-sum(q * np.log2(q) for q in P if q)", "-(P[P > 0] * np.log2(P[P > 0])).sum()"]
COST = [
    "(left.sum() * gini(left) + right.sum() * gini(right)) / (left.sum() + right.sum())",
    "np.average([gini(left), gini(right)], weights=[sum(left), sum(right)])",
    "sum(sum(side) * gini(side) for side in (left, right)) / sum(left + right)",
]
COMMENTS = ["", "", "# shares", "# class probabilities", "# compute the share of each class"]
OWN = """def gini(counts):
    # my idea: draw two flowers blindfolded and see how often they disagree
    everything, mixed = float(np.sum(counts)), 0.0
    for first in range(len(counts)):
        # careful, the same class twice does not count (took me ages)
        for second in set(range(len(counts))) - {first}:
            mixed += counts[first] * counts[second] / everything**2
    return mixed"""


def honest(rng):
    p, shares = rng.choice(["p", "probs", "shares"]), rng.choice(SHARES)
    start = f"(counts):\n    {rng.choice(COMMENTS)}\n    {p} = {shares}\n    return "
    return on_sheet_02(
        gini=f"def gini{start}{rng.choice(GINI).replace('P', p)}",
        entropy=f"def entropy{start}{rng.choice(ENTROPY).replace('P', p)}",
        split_cost=f"def split_cost(left, right):\n    return {rng.choice(COST)}",
    ).content()


def flags(answer_key, contents):
    copies = Copies(answer_key)
    for student, content in contents.items():
        copies.add(student, read_document("a.ipynb", content))
    return dict(copies.flags())


@pytest.mark.parametrize(("size", "seed"), [*product([2, 5, 12, 30], range(5)), (300, 0)])
def test_honest_short_answers_raise_no_flag(answer_key, size, seed):
    rng = random.Random(seed)
    assert flags(answer_key, {f"s{i}": honest(rng) for i in range(size)}) == {}


@pytest.mark.parametrize("size", [0, 30])
def test_shared_code_and_comments_are_flagged_although_renamed_and_reformatted(answer_key, size):
    rng = random.Random(0)
    disguised = OWN.replace("mixed", "result").replace(" / ", "/").replace("my idea", "My idea")
    contents = {f"s{i}": honest(rng) for i in range(size)}
    contents |= {
        "ada": on_sheet_02(gini=OWN).content(),
        "bob": on_sheet_02(gini=disguised).content(),
    }
    found = flags(answer_key, contents)
    assert found.keys() == {"ada", "bob"} and found["ada"].endswith(": bob.")


def test_what_many_have_came_from_the_course(answer_key):
    rng = random.Random(0)
    contents = {
        f"s{i}": honest(rng) if i % 2 else on_sheet_02(gini=OWN).content() for i in range(30)
    }
    assert flags(answer_key, contents) == {}


def test_the_solution_is_flagged_with_or_without_its_markers():
    path = ROOT / "solutions/03_cart.ipynb"
    cells = [source for *_, source in worked("03_cart")]
    reworded = notebook([re.sub(r"\b(best|node|left|J|t)\b", r"\1_", cell) for cell in cells])
    contents = {"whole": path.read_bytes(), "bare": notebook(cells)}
    contents |= {f"s{i}": reworded for i in range(8)}
    found = flags(make_key(path, 1, Limits()), contents)
    assert found.keys() == {"whole", "bare"} and "letter for letter" in found["bare"]


def test_a_flag_changes_no_score_stays_off_the_pages_and_is_settled_by_a_comment(tmp_path):
    own = on_sheet_02(gini=OWN).content()
    submissions, out = (
        write(tmp_path / "in", {"ada.ipynb": own, "bob.ipynb": own}),
        tmp_path / "out",
    )
    assert grade(SHEET, submissions, out) == dict.fromkeys(["ada", "bob"], ("review", "15"))
    assert "bob" not in (out / "feedback/ada.html").read_text(encoding="utf-8")
    write(out, {"overrides.csv": "student,question,score,comment\nada,,,Worked in a pair."})
    assert grade(SHEET, submissions, out) == {"ada": ("graded", "15"), "bob": ("review", "15")}


@pytest.mark.slow
def test_logins_that_are_anothers_or_used_twice_are_flagged(tmp_path):
    solution = write_solution(tmp_path)
    assert main(["build", "--exam", str(solution)]) == 0
    logins = {
        "ada": "AL1",
        "bob": "cv3",
        "cy": "cv3",
        "di": "eo5@uni.example",
        "fay": "zz",
        "gil": None,
    }
    files = {
        f"{student}.ipynb": answered(
            tmp_path / "exercises/midterm.ipynb", {"login =": f"login = {login!r}"}
        )
        for student, login in logins.items()
    }
    files["gil.ipynb"] = notebook(['sheet = Sheet("midterm")'])
    roster = "name,login\nada,al1\nbob,bm2\ncy,cv3\ndi,dr4\neve,eo5\nfay,fp6\ngil,gq7\n"
    write(tmp_path, {"roster.csv": roster})
    grade(
        solution,
        write(tmp_path / "in", files),
        tmp_path / "out",
        "--roster",
        tmp_path / "roster.csv",
    )
    reasons = {student: row["reason"] for student, row in rows(tmp_path / "out/review.csv").items()}
    assert "login" not in reasons.get("ada", "")
    assert "also typed by: cy" in reasons["bob"] and "also typed by: bob" in reasons["cy"]
    assert "belongs to eve" in reasons["di"] and "not theirs" in reasons["fay"]
    assert "numbers for practice" in reasons["gil"]


def test_an_older_sheets_text_and_an_exports_text_are_no_copy(answer_key):
    text = "A paragraph of the sheet as it was handed out last week, long since reworded. " * 2
    prompt = 'better_split = "c"  # leave this and click an option below, or type a letter: "a"'
    cells = on_sheet_02(better_split=prompt).cells
    older = notebook([{"cell_type": "markdown", "source": text}, *cells])
    script = "\n".join([f"# {text}", f'"""Then\n{text * 9}\n"""', *cells]).encode()
    copies = Copies(answer_key)
    for name in "a.ipynb", "b.ipynb", "a.py", "b.py":
        is_script = name.endswith(".py")
        copies.add(name, read_document(name, script if is_script else older), is_script)
    assert [*copies.flags()] == []
