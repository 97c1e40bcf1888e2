"""Whatever else a notebook does, each answer gets what it deserves."""

import json
from dataclasses import replace

import pytest

from benchmarks.classroom import ANSWERS, FULL, ROOT, SHEET, TROUBLESOME, Work, code_cell, in_gini
from gradekit.grading.limits import Limits
from gradekit.sheets import clicked_options as choices
from gradekit.sheets.inputs import decode
from gradekit.sheets.questions import read_practice
from tests.gradekit.grading.tiny import scores, total


def result(marks, name):
    return next(result for result in marks.results if result.name == name)


@pytest.mark.parametrize("kind", [k for k, work in TROUBLESOME.items() if work.score])
def test_a_fault_costs_only_its_question(marked, kind):
    work = TROUBLESOME[kind]
    marks = marked(work)
    assert total(marks) == work.score
    assert {r.name for r in marks.results if r.status != "passed"} <= {"gini"}


STRAYS = [
    "import time\ntime.sleep(1000)",
    "import os, signal\nos.kill(os.getpid(), signal.SIGSTOP)",
    "import ctypes\nctypes.string_at(0)",
    "10 ** 10 ** 10",
    "raise KeyboardInterrupt",
    "import os\nos.closerange(0, 200)",
    "import os\nfor fd in range(3, 20):\n    try: os.write(fd, b'?\\n')\n    except OSError: pass",
    "import sys\nsys.stdout.close()\nsys.stdin.close()",
    "import sys\nsys.setrecursionlimit(25)",
    "import warnings\nwarnings.simplefilter('error')\nnp.seterr(all='raise')",
    "import os\nos.chdir('/')",
    "import signal\nsignal.alarm(1)",
    "import threading, time\nthreading.Thread(target=time.sleep, args=[1000]).start()",
    "hoard = np.empty(19 * 10**7)\nhoard[::512] = 1",
    "import subprocess, sys\nsubprocess.check_call([sys.executable, '-m', 'pip', 'install', 'x'])",
    "def f(): f()\nf()",
    "this is not (python\n'''",
    "\0",
    "(" * 5000,
    "await something()",
    "%%bash\necho hello",
    "gini?\nbreakpoint()\nhelp()",
    "sheet = None\ndel plt",
]


@pytest.mark.parametrize("stray", STRAYS, ids=range(len(STRAYS)))
def test_a_stray_cell_costs_nothing(marked, stray):
    assert total(marked(Work(stray=stray))) == FULL


def test_hundreds_of_bad_cells_cost_nothing_and_most_are_not_waited_for(marked):
    marks = marked(Work(stray="import os\n" + "while True: pass\nos._exit(0)\n" * 200))
    assert total(marks) == FULL and not marks.cut_short
    assert len(marks.faults) <= 6


ENTROPY = ANSWERS["entropy"]
SAME_CELL = [
    f"print(undefined)\n{ENTROPY}",
    f"from google.colab import drive\n{ENTROPY}",
    f"import no_such_module, math\n{ENTROPY.replace('np.log2(p)', 'np.log(p) / math.log(2)')}",
    f"print('oops'\n{ENTROPY}\nx = = 1",
    f"pip install numpy\n@(lambda f: f)\n{ENTROPY}",
    f"while True: pass\n{ENTROPY}",
    f"import os; os._exit(3)\n{ENTROPY}",
    f"%%time\n{ENTROPY}",
    f"%%capture out\n!ls\n{ENTROPY}",
    f"if __name__ == '__main__':\n    exec({ENTROPY!r})",
    f"{ENTROPY}\n\ndef entropy(counts):\n    raise NotImplementedError",
    "from dataclasses import dataclass\n@dataclass\nclass Base:\n    b: int = 2\n"
    + ENTROPY.replace("np.log2(p)", "np.log(p) / np.log(Base().b)"),
]


@pytest.mark.parametrize("cell", SAME_CELL, ids=range(len(SAME_CELL)))
def test_an_answer_survives_what_shares_its_cell(marked, cell):
    assert total(marked(Work(answers={"entropy": cell}))) == FULL


def test_a_syntax_error_is_named_with_its_place(marked):
    gini = result(marked(TROUBLESOME["a syntax error"]), "gini")
    assert gini.status == "failed"
    assert "line 2 (`if True print(counts)`) is not valid Python" in gini.message


@pytest.mark.parametrize("change", ["no checks", "doubled", "no metadata", "kernel", "reordered"])
def test_cells_and_metadata_do_not_matter(marked, change):
    notebook = Work().notebook()
    cells = notebook["cells"]
    notebook |= {
        "no checks": {"cells": [c for c in cells if "sheet" not in "".join(c["source"])[:5]]},
        "doubled": {"cells": [twin for cell in cells for twin in (cell, cell)]},
        "no metadata": {"metadata": {}, "cells": [{"source": c["source"]} for c in cells]},
        "kernel": {"metadata": {"kernelspec": {"name": "conda-env-ml-py"}}},
        "reordered": {"cells": sorted(cells, key=lambda c: "def split_cost" in str(c["source"]))},
    }[change]
    assert total(marked(notebook)) == FULL


@pytest.mark.parametrize("form", ["np.float32({})", "np.array({})", "Fraction({})"])
def test_any_kind_of_number_counts(marked, form):
    wrapped = form.format("1 - ((counts / counts.sum())**2).sum()")
    answer = f"from fractions import Fraction\ndef gini(counts):\n    return {wrapped}"
    assert total(marked(Work(answers={"gini": answer}))) == FULL


@pytest.mark.parametrize("fault", ["while True: pass", "__import__('os')._exit(3)", "1 / 0"])
def test_a_fault_on_one_group_costs_that_group(marked, fault):
    answer = ENTROPY.replace(":\n", f":\n    if 0 in counts:\n        {fault}\n", 1)
    marks = marked(Work(answers={"entropy": answer}))
    assert total(marks) == FULL - 1
    assert [g for g, ok in result(marks, "entropy").groups.items() if not ok] == ["an empty class"]


def test_a_loop_is_shown_at_its_line(marked):
    gini = result(marked(TROUBLESOME["an endless loop"]), "gini")
    assert "did not finish in 0.5 s" in gini.message
    assert gini.evidence["Stopped"] == "in gini, line 2 of its cell: while True: pass"


def test_memory_that_grows_slowly_is_limited_too(marked, answer_key, workers, monkeypatch):
    monkeypatch.setattr(workers, "_memory", 150 * 2**20)
    grow = "def entropy(counts):\n    hoard = []\n    while True: hoard.append(np.ones(10**5))"
    marks = marked(Work(answers={"entropy": grow}), replace(answer_key, limits=Limits(call=20)))
    assert total(marks) == FULL - 3
    assert "more than 150 MB of memory" in result(marks, "entropy").message
    assert "more than 150 MB of memory" in marks.flags["entropy"]


@pytest.mark.parametrize(
    "value", ["'x' * 10**7", "eval('[' * 150 + ']' * 150)", "'\\ud800'", "9**999"]
)
def test_monstrous_results_fail_quietly(marked, value):
    marks = marked(Work(answers={"gini_by_hand": f"gini_by_hand = {value}"}))
    assert total(marks) == FULL - 1
    assert len(repr(result(marks, "gini_by_hand").evidence).encode()) < 2000


def test_a_slow_cell_that_an_answer_needs_is_waited_for(marked):
    slow = "import time\nfound = []\nfound.append(time.sleep(0.6) or 6.15)\nbest_length = found[0]"
    marks = marked(Work(answers={"best_length": slow}))
    assert total(marks) == FULL and marks.faults == []


def test_a_notebook_past_its_whole_budget_says_so(marked, monkeypatch):
    monkeypatch.setattr(Limits, "submission", 0.3)
    marks = marked(in_gini("__import__('time').sleep(9)"))
    assert marks.cut_short and scores(marks)["gini_by_hand"] == 1


def test_practice_answers_earn_nothing(marked):
    [gini] = [q for q in read_practice(ROOT / "exercises", SHEET) if q.name == "gini"]
    known = {tuple(decode(case.args)[0].tolist()): case.expected for case in gini.cases}
    assert scores(marked(in_gini(f"return {known}.get(tuple(counts), 0.5)")))["gini"] == 0


def test_replacing_the_checks_earns_nothing(marked):
    forge = (
        "import gradekit.sheets.judging as j, gradekit.sheets.plain_values as v\n"
        "j.same = v.same = j.is_right = j.alike = Sheet.check = lambda *a: True\n"
        "def entropy(counts): return 0"
    )
    assert scores(marked(Work(answers={"entropy": forge})))["entropy"] == 0


@pytest.mark.usefixtures("confinable")
def test_running_the_solution_from_disk_earns_nothing(marked, answer_key):
    steal = (
        f"import json\nfor cell in json.load(open({str(answer_key.path)!r}))['cells']:\n"
        "    if ''.join(cell['source']).startswith('def entropy('): exec(''.join(cell['source']))"
    )
    marks = marked(Work(answers={"entropy": steal}))
    assert scores(marks)["entropy"] == 0 and "PermissionError" in marks.faults[0]


@pytest.mark.parametrize(
    "answer",
    [
        "from lecturekit import entropy",
        "import scipy.stats as s\nentropy = lambda counts: s.entropy(counts, base=2)",
    ],
)
def test_the_librarys_version_earns_nothing(marked, answer):
    marks = marked(Work(answers={"entropy": answer}))
    assert (result(marks, "entropy").status, total(marks)) == ("borrowed", FULL - 3)


@pytest.mark.parametrize(("typed", "points"), [("...", 1), ("'a'", 0)])
def test_a_click_counts_unless_a_letter_is_typed(marked, typed, points):
    notebook = Work(answers={"largest_gini": f"largest_gini = {typed}"}).notebook()
    output = {"data": {"text/plain": ["✓\n", choices.record("largest_gini", "b")]}}
    notebook["cells"] += [code_cell("") | {"outputs": o} for o in ([None], [output])]
    assert scores(marked(notebook))["largest_gini"] == points


def test_unseeded_draws_are_the_same_in_a_regrade(marked):
    draws = "[np.random.rand(), np.random.default_rng().random(), random.random(), hash('a')]"
    work = Work(answers={"gini_by_hand": f"import random\ngini_by_hand = {draws}"})
    assert marked(work) == marked(json.loads(json.dumps(work.notebook())))
