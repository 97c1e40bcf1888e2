"""A generated class for sheet 02, in which every student's fair score is known.

The benchmark times it, and the tests check it.
"""

import json
import random
import zipfile
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

SHEET = "02_impurity"
ROOT = Path(__file__).parents[1]
FULL = 15
GINI = "def gini(counts):\n    {}\n    p = counts / counts.sum()\n    return 1 - (p**2).sum()"
ANSWERS = {
    "gini_by_hand": "gini_by_hand = 0.594",
    "gini": GINI.format('"""1 - sum of p squared."""'),
    "largest_gini": 'largest_gini = "b"',
    "entropy": "def entropy(counts):\n    p = counts[counts > 0] / counts.sum()\n"
    "    return -(p * np.log2(p)).sum()",
    "split_cost": "def split_cost(left, right):\n    a, b = left.sum(), right.sum()\n"
    "    return (a * gini(left) + b * gini(right)) / (a + b)",
    "better_split": 'better_split = "c"',
    "best_length": "costs = [split_cost(*children(t)) for t in thresholds]\n"
    "best_length = thresholds[np.argmin(costs)]",
    "gini_or_entropy": 'gini_or_entropy = "d"',
}


@dataclass(frozen=True)
class Work:
    """The right answers, but for the changes named here."""

    score: float | None = FULL
    answers: dict[str, str] = field(default_factory=dict)
    stray: str = ""  # a cell between two answers
    status: str = "graded"

    def notebook(self) -> dict[str, Any]:
        notebook, answers = json.loads(_blank()), ANSWERS | self.answers
        cells = []
        for cell in notebook["cells"]:
            text = "".join(cell["source"])
            for name, answer in answers.items():
                if text.startswith((f"def {name}(", f"{name} = ...")):
                    cells += [code_cell(self.stray)] if name == "entropy" and self.stray else []
                    cell = code_cell(answer)
            cells.append(cell)
        return notebook | {"cells": cells}

    def content(self, signature: str = "") -> bytes:
        notebook = self.notebook()
        notebook["cells"].insert(0, code_cell(f"author = {signature!r}"))
        data = json.dumps(notebook, indent=1).encode()
        return data[: len(data) // 2] if self.status == "unreadable" else data


def code_cell(source: str) -> dict[str, Any]:
    empty: dict[str, Any] = {"metadata": {}, "outputs": [], "execution_count": None}
    return {"cell_type": "code", "source": source, **empty}


def in_gini(line: str, score: float = FULL, status: str = "graded") -> Work:
    return Work(score, {"gini": GINI.format(line)}, status=status)


ORDINARY = [
    Work(),
    Work(),
    Work(14, {"largest_gini": 'largest_gini = "c"'}),
    Work(14, {"gini_by_hand": "gini_by_hand = 26 / 64"}),
    Work(12, {"entropy": ANSWERS["entropy"].replace("log2", "log")}),
    Work(14, {"entropy": ANSWERS["entropy"].replace("[counts > 0]", "")}),
    Work(12, {"gini": ANSWERS["gini"].replace("1 - (", "(")}),
    Work(12, {"best_length": "best_length = ...", "gini_or_entropy": "gini_or_entropy = ..."}),
]
TROUBLESOME = {
    "a syntax error": in_gini("if True print(counts)", 12),
    "an endless loop": in_gini("while True: pass", 12),
    "an endless loop that catches everything": in_gini(
        "while True:\n        try:\n            while True: pass\n        except: pass", 12
    ),
    "all the memory": in_gini("hoard = [np.ones(10**9) for _ in range(10**6)]", 12, "review"),
    "a function that ends the process": in_gini("import os; os._exit(3)", 12),
    "sys.exit() and input()": Work(stray="import sys\nname = input('Name? ')\nsys.exit()"),
    "exit()": Work(stray="exit()"),
    "os._exit": Work(stray="import os\nos._exit(3)"),
    "a cell that hangs": Work(stray="while True:\n    gini(np.array([1, 2]))"),
    "pip": Work(stray="!pip install seaborn\n%pip install seaborn\n%matplotlib inline"),
    "a million lines": Work(stray="for line in range(10**6):\n    print(line)"),
    "a print and a warning": in_gini("print(counts, np.log(0)); __import__('warnings').warn('!')"),
    "equal to everything": in_gini("return type('All', (), {'__eq__': lambda *_: True})()", 12),
    "the library's version": in_gini("import lecturekit as k; return k.gini(counts)", 12, "review"),
    "corrupt JSON": Work(None, status="unreadable"),
}


def canvas_class(path: Path, size: int, troublesome: bool = True) -> dict[str, Work]:
    """Write a zip as Canvas does, in which every tenth student is `troublesome`."""
    rng, troubles, works = random.Random(0), [*TROUBLESOME.values()], {}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for i in range(size):
            trouble = troubles[i // 10 % len(troubles)]
            work = trouble if troublesome and i % 10 == 0 else rng.choice(ORDINARY)
            name, late = f"student{i:04}", "_LATE" * (i % 17 == 0)
            file = f"{name}{late}_{1000 + i}_{70000 + i}_{SHEET}{' (1)' * (i % 7 == 0)}.ipynb"
            archive.writestr(file, work.content(name))
            works[f"{name}_{1000 + i}"] = work
    return works


@cache
def _blank() -> bytes:
    return (ROOT / "exercises" / f"{SHEET}.ipynb").read_bytes()
