"""Generated students' notebooks, each written in another way. A right one deserves full marks."""

import json
import re
import textwrap
from dataclasses import dataclass, field
from functools import cache

from benchmarks.classroom import ANSWERS, ROOT, SHEET, Work, code_cell
from gradekit.sheets.questions import read_practice


@dataclass
class Student:
    sheet: str
    cells: list  # code as text, or whole cells
    files: dict = field(default_factory=dict)  # handed in beside the notebook
    kept: dict = field(default_factory=dict)  # on the student's computer only
    loses: float = 0
    flag: str = ""  # a part of the reason, if a person has to look

    def content(self):
        cells = [code_cell(cell) if isinstance(cell, str) else cell for cell in self.cells]
        notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        return json.dumps(notebook).encode()


@cache
def questions(sheet):
    return [one for one in read_practice(ROOT / "exercises", sheet) if one.kind != "written"]


def worked(sheet):
    """The code cells of a sheet with the right answers and the checks, as (kind, name, source)."""
    cells, kinds = [], {question.name: question.kind for question in questions(sheet)}
    for cell in json.loads((ROOT / "solutions" / f"{sheet}.ipynb").read_bytes())["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] != "code" or source.startswith("if sheet.ready"):
            continue
        if source.startswith("sheet.written"):  # the open question carries no marks
            while cells[-1][0] != "check":
                cells.pop()
        elif declared := re.search(r'sheet\.(?:code|value|quiz)\(\s*"(\w+)"', source):
            answer = max(i for i, cell in enumerate(cells) if cell[0] == "answer")
            cells[answer] = (kinds[declared[1]], declared[1], cells[answer][2])
            cells.append(("check", declared[1], f'sheet.check("{declared[1]}")'))
        else:
            kind = "answer" if "SOLUTION" in source else "given"
            cells.append((kind, "", re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION\n?", "", source)))
    return cells


def indented(source):
    return textwrap.indent(source, "    ")


# How each kind of cell is rewritten: from its source and its answer's name to some cells.
STYLES = {
    "plain": {},
    "timed cells": {"code": lambda s, n: [f"%%time\n{s}"], "value": lambda s, n: [f"%%time\n{s}"]},
    "captured cells": {"code": lambda s, n: [f"%%capture out\n!echo hello\n{s}", "out.stdout"]},
    "timed lines": {"value": lambda s, n: [f"{s}\nkept = {n}\n{n} = None\n{n} = %time kept"]},
    "awaited values": {
        "value": lambda s, n: [
            f"import asyncio\n{s}",
            f"kept, {n} = {n}, None",
            f"{n}, one = await asyncio.gather(asyncio.to_thread(lambda: kept), asyncio.sleep(0.1))",
        ]
    },
    "under ready": {
        "value": lambda s, n: [f"if sheet.ready():\n{indented(s)}"],
        "quiz": lambda s, n: [f"may = sheet.ready()\nif may:\n{indented(s)}"],
    },
    "main guards": {
        kind: lambda s, n: [f"if __name__ == '__main__':\n{indented(s)}"]
        for kind in ("code", "value")
    },
    "names reused after their checks": {"last": "{n} = None"},
    "builtins shadowed at the end": {"last": "len = sum = min = max = range = np = 0"},
    "decorated": {
        "code": lambda s, n: [
            f"import functools\n{s}\n"
            f"{n} = functools.wraps({n})(functools.partial(lambda f, *a, **k: f(*a, **k), {n}))"
        ]
    },
    "a wrong first try": {
        "code": lambda s, n: [f"def {n}(*a):\n    return 0", f'sheet.check("{n}")', s],
        "quiz": lambda s, n: [f"{n} = 'z'", s],
    },
    "checks in the answers' cells": {
        **{k: lambda s, n: [f'{s}\nsheet.check("{n}")'] for k in ("code", "value", "quiz")},
        "check": lambda s, n: [],
    },
    "files run with %run -i": {
        "code": lambda s, n: [f"%%writefile my_{n}.py\n{s}", f"%run -i my_{n}.py"]
    },
    "exec": {
        "code": lambda s, n: [f"exec({s!r})"],
        "quiz": lambda s, n: [f"text = {s!r}\nexec(text)"],
    },
    "pasted with an indent": {
        "quiz": lambda s, n: [indented(s)],
        "value": lambda s, n: [indented(s)],
    },
    "boilerplate": {
        "first": "%matplotlib inline\n%load_ext autoreload\n%autoreload 2\n%precision 3\n"
        "%config InlineBackend.figure_format = 'retina'\n%env COURSE=trees",
        "code": lambda s, n: [s, f"{n}?", f"display({n})"],
    },
    "pickled through a file": {
        "value": lambda s, n: [
            f"import pickle\n{s}\nwith open('{n}.pkl', 'wb') as f:\n    pickle.dump({n}, f)",
            f"with open('{n}.pkl', 'rb') as f:\n    {n} = pickle.load(f)",
        ]
    },
    "letters in other spellings": {"quiz": lambda s, n: [f"{s}\n{n} = f'({{{n}.upper()}})'"]},
}
SHEETS = ["01_reading_a_tree", SHEET, "03_cart", "05_regression", "09_dbscan", "11_robustness"]


def styled(sheet, style):
    cells = [style.get("first", "")]
    for kind, name, source in worked(sheet):
        cells += style.get(kind, lambda s, n: [s])(source, name)
    names = " = ".join(question.name for question in questions(sheet))
    cells.insert(-1, style.get("last", "").format(n=names))
    return Student(sheet, [cell for cell in cells if cell])


def on_sheet_02(first="", last="", files=None, kept=None, loses=0, flag="", **answers):
    """The right answers but for these, each a cell or a list of cells."""
    marks = {name: f"#{name}" for name in answers}
    cells = [first]
    for cell in Work(answers=marks).notebook()["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "code" and not source.startswith("if sheet.ready"):
            answer = answers.get(source[1:], source)
            cells += answer if isinstance(answer, list) else [answer]
    cells.insert(-1, last)
    return Student(SHEET, [cell for cell in cells if cell], files or {}, kept or {}, loses, flag)


GINI, ENTROPY, COST, LENGTH = map(ANSWERS.get, ["gini", "entropy", "split_cost", "best_length"])
WRONG_GINI = GINI.replace("1 - (", "(")
NUMPY = "import numpy as np\n"
WITH_SUM = "def gini(counts):\n    return 1 - sum((c / sum(counts)) ** 2 for c in counts)"
SLOW = "import time\ncosts = {}\ndef note(t):\n    time.sleep(2 / len(thresholds))\n"
SLOW += "    costs[t] = split_cost(*children(t))\n"
AS_TEXT = {"cell_type": "markdown", "metadata": {}, "source": GINI}

BY_HAND = {
    "a module handed in": on_sheet_02(gini="from mine import gini", files={"mine.py": GINI}),
    "a package handed in": on_sheet_02(
        entropy="from my.measures import *",
        files={"my/__init__.py": "", "my/measures.py": NUMPY + ENTROPY},
    ),
    "a module in a subfolder": on_sheet_02(
        gini="import sys\nsys.path.append('src')\nimport mine\ngini = mine.gini",
        files={"src/mine.py": GINI},
    ),
    "a module that the notebook writes": on_sheet_02(
        gini=[f"%%writefile written.py\n{GINI}", "from written import gini"]
    ),
    "a module that is rewritten and reloaded": on_sheet_02(
        first="%load_ext autoreload\n%autoreload 2",
        gini=[
            f"%%writefile twice.py\n{WRONG_GINI}",
            "from twice import gini\nimport time\ntime.sleep(0.05)",
            f"%%writefile twice.py\n{GINI}",
        ],
    ),
    "a script that is run": on_sheet_02(gini="run mine.py", files={"mine.py": GINI}),
    "data in another folder": on_sheet_02(
        gini_by_hand=["%cd data", "gini_by_hand = float(open('g.txt').read())", "%cd .."],
        files={"data/g.txt": "0.594"},
    ),
    "sum = 0 later": on_sheet_02(gini=WITH_SUM, last="sum = 0"),
    "the name reused for a result": on_sheet_02(last="gini = gini(np.array([3, 5]))"),
    "SciPy's entropy imported later": on_sheet_02(last="from scipy.stats import entropy"),
    "%time on the right": on_sheet_02(
        best_length="best_length = %time min(thresholds, key=lambda t: split_cost(*children(t)))"
    ),
    "await": on_sheet_02(best_length="async def f():\n    return 6.15\nbest_length = await f()"),
    "under ready": on_sheet_02(best_length=f'if sheet.ready("split_cost"):\n{indented(LENGTH)}'),
    "a slow loop through a function": on_sheet_02(
        best_length=f"{SLOW}done = [note(t) for t in thresholds]\n"
        "best_length = min(costs, key=costs.get)"
    ),
    "a slow loop through an alias": on_sheet_02(
        best_length="import time\nfound = [0]\nalias = found\n"
        "for t in 5.55, 6.15:\n    time.sleep(0.8)\n    alias[0] = t\nbest_length = found[0]"
    ),
    "a slow loop through a file": on_sheet_02(
        best_length="import time\nfor t in 5.55, 6.15:\n    np.save('w.npy', t)\n"
        "    time.sleep(1.2)\nbest_length = np.load('w.npy')"
    ),
    "a seed far above the draw": on_sheet_02(
        first=f"{NUMPY}np.random.seed(5)",
        best_length="best_length = 6.15 + np.random.rand() - np.random.RandomState(5).rand()",
    ),
    "deep recursion": on_sheet_02(
        best_length="def down(n):\n    return down(n - 1) if n else 6.15\nbest_length = down(900)"
    ),
    "threads": on_sheet_02(
        best_length="from concurrent.futures import ThreadPoolExecutor\n"
        "with ThreadPoolExecutor(4) as pool:\n"
        "    costs = [*pool.map(lambda t: split_cost(*children(t)), thresholds)]\n"
        "best_length = thresholds[np.argmin(costs)]"
    ),
    "a library that is only imported": on_sheet_02(
        gini=GINI.replace(":\n", ":\n    import lecturekit.trees.textbook\n", 1)
    ),
    "an error above old code in its cell": on_sheet_02(
        best_length=f"{LENGTH}\nprint(costs[100])\nbest_length = min(costs)"
    ),
    "old code and prose in a later cell": on_sheet_02(
        last="def entropy(counts):\n    return 0\nthis was my first try", entropy=ENTROPY
    ),
    "a check through a function, and the name reused": on_sheet_02(
        last="def t(q):\n    sheet.check(name=q)\nfor q in ['gini']:\n    t(q)\nbest_length = 0"
    ),
    "ready inside an answer": on_sheet_02(
        split_cost=COST.replace(":\n", ":\n    assert sheet.ready('gini')\n", 1)
    ),
    "hints that are used": on_sheet_02(
        gini_by_hand="def typed(x: float): pass\ngini_by_hand = typed.__annotations__['x']('0.594')"
    ),
    "output caught by hand": on_sheet_02(
        gini_by_hand="import io, sys\nold, sys.stdout = sys.stdout, io.StringIO()\nprint(0.594)\n"
        "gini_by_hand = float(sys.stdout.getvalue())\nsys.stdout = old"
    ),
    "scikit-learn's thread pools": on_sheet_02(
        best_length="from sklearn.neighbors import NearestNeighbors\n"
        "search = NearestNeighbors(n_neighbors=1, algorithm='brute').fit([[0.0]])\n"
        "best_length = search.kneighbors([[6.15]])[0].item()"
    ),
    "a helper notebook": on_sheet_02(
        gini="%run utils.ipynb", files={"utils.ipynb": Student("", [GINI]).content()}
    ),
    "a setting below many slow cells": on_sheet_02(
        entropy=[
            "import mine, time",
            *["time.sleep(1.05)"] * 5,
            "mine.BASE = 2",
            "entropy = mine.entropy",
        ],
        files={"mine.py": f"{NUMPY}BASE = np.e\n{ENTROPY}".replace("2(p)", "(p) / np.log(BASE)")},
    ),
    "an import that is caught": on_sheet_02(
        gini="try:\n    from mine import gini\nexcept ImportError:\n    pass",
        kept={"mine.py": GINI},
        flag="No module named 'mine'",
    ),
    "a wrong gini under another name": on_sheet_02(
        gini=WRONG_GINI.replace("gini(counts", "impurity(c").replace("counts", "c")
        + "\ngini = impurity",
        split_cost=COST.replace("gini(left", "impurity(c=left").replace("gini", "impurity"),
        loses=3,
    ),
    "a wrong gini in threads": on_sheet_02(
        gini=WRONG_GINI,
        split_cost="from concurrent.futures import ThreadPoolExecutor\n"
        "def split_cost(left, right):\n    with ThreadPoolExecutor(2) as pool:\n"
        "        both = [g.item() for g in pool.map(gini, [left, right])]\n"
        "    return np.average(both, weights=[sum(left), sum(right)])",
        loses=3,
    ),
    "a wrong value beside a failed plot": on_sheet_02(
        best_length=["import seaborn_ as sns\nsns.histplot(length)", "best_length = length.max()"],
        loses=2,
    ),
    "a module left at home": on_sheet_02(
        gini="from mine import gini", kept={"mine.py": GINI}, flag="ModuleNotFoundError"
    ),
    "a shell command's output": on_sheet_02(
        gini_by_hand="lines = !echo 0.594\ngini_by_hand = float(lines[0])", flag="lines = !echo"
    ),
    "a file made by the shell": on_sheet_02(
        gini_by_hand="!echo 0.594 > g.txt\ngini_by_hand = float(open('g.txt').read())",
        flag="FileNotFoundError",
    ),
    "the last output": on_sheet_02(gini_by_hand=["0.594", "gini_by_hand = _"], flag="reads `_`"),
    "a wrong gini": on_sheet_02(gini=WRONG_GINI, loses=3),
    "a wrong gini in a module": on_sheet_02(
        gini="from mine import gini",
        split_cost="from mine import split_cost",
        files={"mine.py": f"{WRONG_GINI}\n{COST}"},
        loses=3,
    ),
    "a wrong value and a wrong letter": on_sheet_02(
        gini_by_hand="gini_by_hand = 0.3", better_split="better_split = 'a'", loses=2
    ),
    "a typing error": on_sheet_02(entropy=ENTROPY.replace("log2(p)", "log2(q)"), loses=3),
    "wrong beside harmless trouble": on_sheet_02(
        first="!echo hello\nimport no_such_library",
        last="from google.colab import drive",
        entropy="def entropy(counts):\n    return np.max(counts)",
        loses=3,
    ),
    "a right answer, then a wrong one that is checked": on_sheet_02(
        last='def entropy(counts):\n    return -1\nsheet.check("entropy")', loses=3
    ),
    "a cell turned into Markdown": on_sheet_02(gini=[AS_TEXT], loses=3, flag="as text"),
    "sum = 0 earlier": on_sheet_02(gini=["sum = 0", WITH_SUM], loses=3, flag="replaces `sum`"),
}
CORPUS = {f"02, {name}": student for name, student in BY_HAND.items()}
for number, (name, style) in enumerate(STYLES.items()):
    for sheet in SHEETS[number % 3 :: 3]:
        CORPUS[f"{sheet[:2]}, {name}"] = styled(sheet, style)
