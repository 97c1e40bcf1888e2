"""Right work keeps its marks, or a person is told the cell and the cause."""

import json
import sys
from dataclasses import replace
from itertools import count

import psutil
import pytest

from benchmarks.classroom import FULL, ROOT, Work, code_cell, in_gini
from gradekit.errors import SheetError
from gradekit.grading.automatic.autograde import autograde, workers_for
from gradekit.grading.key.answer_key import make_key
from gradekit.grading.limits import Allowance, Limits
from gradekit.grading.sandbox import confining, watching
from gradekit.grading.sandbox.watching import Child
from gradekit.grading.submissions.documents import read_document
from gradekit.sheets.inputs import decode
from lecturekit.cli import main
from tests.gradekit.grading.corpus import ENTROPY, GINI, WITH_SUM, on_sheet_02, worked
from tests.gradekit.grading.tiny import (
    CELLS,
    DOUBLE,
    OPENING,
    RIGHT,
    grade,
    notebook,
    scores,
    total,
    write,
    write_sheet,
    zipped,
)


@pytest.fixture
def student(marked):
    return lambda **changes: marked(json.loads(on_sheet_02(**changes).content()))


@pytest.mark.parametrize("later", ["gini = gini([3, 5])", "sum = 0"])
def test_the_feedback_names_the_cell_that_spoils_an_answer_later(student, later):
    marks = student(gini=WITH_SUM, last=f"x = 1\n{later}")
    assert (total(marks), marks.flags) == (FULL, {})
    assert f"line 2 (`{later}`) changes `gini` later" in marks.results[1].message


def test_with_no_check_a_function_counts_as_it_was_defined(marked):
    cells = [cell for cell in on_sheet_02(last="gini = 1").cells if not cell.startswith("sheet.")]
    assert total(marked(json.loads(notebook(cells)))) == FULL


def test_code_for_when_an_answer_is_not_ready_is_flagged(student):
    fallback = "best_length = 0 if sheet.ready('largest_gini') else 6.15"
    marks = student(largest_gini="largest_gini = 'a'", best_length=fallback)
    assert "`sheet.ready` is false" in marks.flags["best_length"]
    assert not student(best_length=fallback).flags  # in Jupyter it is 0 too


def test_a_quiz_letter_without_quotes_is_told_so(student):
    results = student(largest_gini="largest_gini = b").results
    [quiz] = (result for result in results if result.name == "largest_gini")
    assert quiz.score == 0 and '`largest_gini = "b"`' in quiz.message


def test_a_second_letter_is_flagged_and_trying_all_earns_nothing(student):
    assert "different letter" in student(last="largest_gini = 'a'").flags["largest_gini"]
    each = [f"largest_gini = '{letter}'\nsheet.check('largest_gini')" for letter in "abcd"]
    assert scores(student(largest_gini=each))["largest_gini"] == 0


@pytest.mark.parametrize(("start", "points"), [("6.15", 2), ("0", 0)])
def test_half_done_work_is_never_judged(student, start, points):
    endless = f"best_length = {start}\nwhile True:\n    best_length = 6.15 - {start}"
    marks = student(best_length=endless)
    assert scores(marks)["best_length"] == points
    assert "(`while True:`) did not finish in 3 s" in marks.flags["best_length"]


def test_a_wrong_answer_beside_an_endless_cell_is_not_flagged(student):
    marks = student(first="while True: pass", entropy=ENTROPY.replace("-(", "7 + ("))
    assert (total(marks), marks.flags) == (FULL - 3, {})


def test_a_deleted_cell_of_the_sheet_is_flagged(marked):
    cells = [cell for cell in on_sheet_02().cells if "def children" not in cell]
    assert "the sheet's cell" in marked(json.loads(notebook(cells))).flags["best_length"]


def test_a_value_that_builds_on_a_wrong_value_is_marked_with_the_right_one(student):
    marks = student(gini_by_hand="gini_by_hand = 0.3", best_length="best_length = gini_by_hand + 1")
    assert (marks.flags, marks.stand_ins) == ({}, {"best_length": ["gini_by_hand"]})


def test_an_answer_that_was_saved_as_correct_is_flagged_if_it_is_not(marked):
    cells = on_sheet_02(entropy=ENTROPY.replace("np.log2", "deleted_helper")).cells
    shown = [{"data": {"text/plain": "✓ entropy: correct (3 of 3 points)"}}]
    assert marked(json.loads(notebook(cells))).flags == {}
    cells.append(code_cell('sheet.check("entropy")') | {"outputs": shown})
    assert f"Cell {len(cells)} was saved" in marked(json.loads(notebook(cells))).flags["entropy"]


def test_an_answer_that_passes_only_the_practice_cases_is_flagged(marked, answer_key):
    known = {
        tuple(decode(c.args)[0].tolist()): c.expected for c in answer_key.practice["gini"].cases
    }
    marks = marked(in_gini(f"return {known}.get(tuple(counts), 0.5)"))
    assert [*marks.flags] == ["gini"] and "practice cases" in marks.flags["gini"]


def test_a_newer_pythons_syntax_is_flagged(marked):
    cells = on_sheet_02(entropy=ENTROPY.replace("(counts)", "<T>(counts)", 1)).cells
    newer = {"version": f"3.{sys.version_info[1] + 1}.0"}
    assert marked(json.loads(notebook(cells))).flags == {}
    assert (
        "newer Python" in marked(json.loads(notebook(cells, language_info=newer))).flags["entropy"]
    )


def test_a_script_that_is_not_unicode_is_flagged_where_that_may_matter(answer_key, workers):
    script = "\n".join(on_sheet_02(gini_by_hand="gini_by_hand = ord('ł') / 542").cells)
    marks = autograde(
        read_document("a.py", script.encode("cp1250", "replace")), answer_key, workers
    )
    assert "read as windows-1252" in marks.flags["gini_by_hand"]


FORMS = {
    "named tuple": ("namedtuple('Split', 'j t')(*found)", "s.j, s.t"),
    "data class": ("make_dataclass('Split', ['j', 't'])(*found)", "s.j, s.t"),
    "list": ("list(found)", "tuple(s + [])"),
}


@pytest.fixture(scope="module")
def cart():
    return make_key(ROOT / "solutions/03_cart.ipynb", 7, Limits())


def with_wrong_split(made, read, arguments=""):
    cells = ["from collections import namedtuple\nfrom dataclasses import make_dataclass"]
    for kind, name, source in worked("03_cart"):
        if (kind, name) == ("code", "best_split"):
            source = source.replace("def best_split", "def search") + (
                "\ndef best_split(X, y, quiet=True):\n    found = search(X, y)\n"
                "    if found is None: return None\n"
                f"    found = found[0], found[1] - 1e-3\n    return {made}"
            )
        elif (kind, name) == ("code", "grow"):
            source = source.replace("best_split(", "unpacked(") + (
                f"\ndef unpacked(X, y):\n    s = best_split(X, y{arguments})\n"
                f"    return None if s is None else ({read})"
            )
        cells.append(source)
    return json.loads(notebook(cells))


@pytest.mark.parametrize("form", FORMS)
def test_a_stand_in_answers_in_the_students_form(marked, cart, form):
    marks = marked(with_wrong_split(*FORMS[form]), cart)
    assert [r.name for r in marks.results if r.status != "passed"] == ["best_split"]
    assert (marks.stand_ins, marks.flags) == ({"grow": ["best_split"]}, {})


def test_an_answer_that_cannot_use_a_stand_in_is_flagged(marked, cart):
    wrong = with_wrong_split("found", "s", ", quiet=False")
    assert "raised TypeError when a correct `best_split`" in marked(wrong, cart).flags["grow"]


def colab(stem):
    """A worked sheet as Colab exports it."""
    parts = ['# -*- coding: utf-8 -*-\n"""sheet.ipynb\n\nAutomatically generated by Colab.\n"""']
    texts = json.loads((ROOT / "exercises" / f"{stem}.ipynb").read_bytes())["cells"]
    texts = ["".join(cell["source"]) for cell in texts if cell["cell_type"] == "markdown"]
    for number, (kind, _, source) in enumerate(worked(stem)):
        text = texts[number % len(texts)] + "\nsay $\\underbrace{x}$\n" * (number % 3 * 30)
        if kind == "value":
            source = "# Commented out IPython magic.\n# %%time\n# " + source.replace("\n", "\n# ")
        parts += [f'"""{text}\n"""', source]
    return "\n\n".join(parts)


def test_a_colab_export_with_latex_and_magics_earns_full_marks(tmp_path):
    submissions = write(tmp_path / "in", {"ada.py": colab("08_ood_classifier")})
    assert grade("08_ood_classifier", submissions, tmp_path / "out") == {"ada": ("graded", "18")}


@pytest.mark.parametrize(
    "names",
    [
        ["ada/sums.ipynb", "ada/mine.py"],
        ["ada_12_901_sums.ipynb", "ada_12_902_mine-1.py"],
        ["Ada L_7_assignsubmission_file_/sums.ipynb", "Ada L_7_assignsubmission_file_/mine.py"],
        ["Ada L_7_assignsubmission_file_sums.ipynb", "Ada L_7_assignsubmission_file_mine.py"],
        ["work/sums.ipynb", "work/mine.py", "ada.zip"],
    ],
    ids=["plain", "Canvas", "Moodle", "flat Moodle", "zip"],
)
@pytest.mark.slow
def test_a_module_is_found_in_any_layout_and_a_change_to_it_counts(tiny, tmp_path, names):
    def graded(module):
        files = {names[0]: notebook([OPENING, "from mine import double", *RIGHT[2:]])}
        files[names[1]] = module
        write(tmp_path / "in", {names[2]: zipped(files)} if names[2:] else files)
        return [*grade(tiny, tmp_path / "in", tmp_path / "out").values()]

    assert graded(DOUBLE) == [("graded", "4")]
    if names[0].startswith("ada/"):
        assert graded(DOUBLE.replace("2 * x", "x**2")) == [("graded", "2")]


def killing(monkeypatch, times):
    """Kill the worker from outside whenever it is asked for `gini`, so many times."""
    exchange, left = watching.Child.exchange, [times]

    def spy(child, message, *rest):
        if message.get("name") in ("gini", "double") and message["do"] == "call" and left[0]:
            left[0] -= 1
            child._process.kill()
        return exchange(child, message, *rest)

    monkeypatch.setattr(watching.Child, "exchange", spy)
    return left


def test_a_worker_that_is_killed_from_outside_is_tried_again(marked, monkeypatch):
    left = killing(monkeypatch, 2)
    marks = marked(Work())
    assert (total(marks), marks.flags, left) == (FULL, {}, [0])


def test_marks_lost_to_repeated_kills_are_flagged_and_not_kept(tiny, tmp_path, monkeypatch):
    submissions, left = (
        write(tmp_path / "in", {"ada.ipynb": notebook(RIGHT)}),
        killing(monkeypatch, 99),
    )
    assert grade(tiny, submissions, tmp_path / "out")["ada"][0] == "review"
    assert "killed from outside" in (tmp_path / "out/review.csv").read_text("utf-8")
    left[0] = 0
    assert grade(tiny, submissions, tmp_path / "out") == {"ada": ("graded", "4")}


@pytest.mark.slow
def test_limits_follow_a_slow_solution_and_build_warns(tmp_path, capsys, monkeypatch):
    for module in "grading.key.solution", "authoring.build":
        monkeypatch.setattr(f"gradekit.{module}.SECONDS", 1)
    slow = "import time\ntime.sleep(1.2)\n"
    sheet = write_sheet(tmp_path, [cell.replace("\ntotal =", f"\n{slow}total =") for cell in CELLS])
    assert main(["build", str(sheet)]) == 0
    assert "sums.ipynb, cell 4 takes 1 s" in capsys.readouterr().err
    answer = "import time\ntotal = time.sleep(1.2) or 14"
    submissions = write(tmp_path / "in", {"ada.ipynb": notebook([*RIGHT, answer])})
    assert grade(sheet, submissions, tmp_path / "out", "--seconds", 0.1) == {"ada": ("graded", "4")}


def test_a_slow_solutions_calls_get_more_time(marked, answer_key):
    slow = [replace(q, call_seconds=1, cases=q.cases[:1]) for q in answer_key.questions]
    work = in_gini(
        "__import__('time').sleep(0.7 * (not vars(gini).setdefault('n', []))); gini.n += [1]"
    )
    assert scores(marked(work, replace(answer_key, questions=slow)))["gini"] == 3
    assert scores(marked(work))["gini"] < 3


def test_a_sleep_counts_in_full_where_every_process_seems_to_run(workers, monkeypatch):
    monkeypatch.setattr(psutil, "LINUX", False)
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    child, allowance = workers.start({}), Allowance(5)
    notebook = {"cells": {"1": "import time\ntime.sleep(1)"}, "stand_ins": {}, "given": {}}
    child.exchange({"do": "read", **notebook, "key": None}, allowance, False)
    for index in 0, 1:
        child.exchange(
            {"do": "run", "index": index, "ready": False, "values": {}}, allowance, False
        )
    child.close()
    assert allowance.spent > 0.3  # at a twentieth it would be 0.05


def test_a_loop_that_mostly_sleeps_is_stopped_where_the_cpu_clock_is_fine(marked, monkeypatch):
    ticks = count()  # macOS shows a little more CPU time at every look
    monkeypatch.setattr(psutil.Process, "cpu_times", lambda _: (next(ticks) * 1e-3, 0))
    monkeypatch.setattr(Child, "_is_idle", lambda _: True)
    marks = marked(in_gini("import time; time.sleep(3)"))
    assert "did not finish" in str(marks.results[1])


def test_a_file_whose_name_this_system_cannot_have_stops_nobody(workers):
    child = workers.start({"n" * 300: b"", "kept.txt": b"1"})
    assert (child._scratch / "kept.txt").is_file()
    child.close()


def test_lapsed_rules_stop_the_run_with_a_clear_message(answer_key, confinable):
    with (
        workers_for(
            answer_key, True, [confining.Path(psutil.__file__).parent / "__init__.py"]
        ) as started,
        pytest.raises(SheetError, match="cannot import from .*psutil.*WSL"),
    ):
        started.start({})


def test_a_mistake_that_travels_through_a_file_costs_once(student):
    saved = "np.save('costs.npy', [split_cost(*children(t)) for t in thresholds])"
    read = "best_length = thresholds[np.load('costs.npy').argmin()]"
    marks = student(gini=GINI.replace("1 - (", "("), best_length=[saved, read])
    assert (total(marks), marks.flags) == (FULL - 3, {})


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("import os\nif os.path.exists('mine.py'):\n    from mine import gini", "looks for files"),
        ("%run mine.py", "not found."),
        ("%%writefile m.py\ngini = max\0!cp new.py m.py\0from m import gini", "shell command"),
        ("import multiprocessing\ngini = multiprocessing.Pool(1)", "allows no other process"),
    ],
)
def test_what_the_grader_cannot_do_is_named(student, cell, cause):
    assert cause in student(gini=cell.split("\0")).flags["gini"]


@pytest.mark.parametrize(
    "changes",
    [
        {"entropy": "from math import log_2\n" + ENTROPY.replace("np.log2", "log_2")},
        {"best_length": ["left, right = children(5.55)", "best_length = left[0]"]},
    ],
    ids=range(2),
)
def test_these_are_simply_wrong(student, changes):
    marks = student(**changes)
    assert [r.name for r in marks.results if r.status != "passed"] == [*changes]
    assert marks.flags == {}


def test_a_students_own_commented_magic_stays_a_comment(answer_key, workers):
    def marks(length):
        script = "\n\n# In[1]:\n".join(on_sheet_02(best_length=length).cells)
        return autograde(read_document("a.py", script.encode()), answer_key, workers)

    assert total(marks("best_length = 6.15\n# %time best_length = 0")) == FULL
    assert "as text" in marks("# %time best_length = 6.15").flags["best_length"]


def test_a_version_that_an_error_keeps_jupyter_from_reaching_is_not_marked(student):
    marks = student(largest_gini="largest_gini = 'a'\n1 / 0\nlargest_gini = 'b'")
    assert scores(marks)["largest_gini"] == 0
    assert "line 3 (`largest_gini = 'b'`) is left out" in marks.flags["largest_gini"]
