"""A generated solution is refused with a named question, or earns full marks everywhere."""

import json
import random
import re

import nbformat
import pytest

from gradekit import notebooks
from gradekit.sheets.clicked_options import saved_text
from tests.gradekit.authoring.authors import Author, hidden

pytestmark = pytest.mark.kernels

# Given code. Each piece changes `xs`, and the second list's pieces do so differently in each run.
STEADY = [
    "%%time\nxs = xs + [3]",
    "%%capture\nxs = [x * 2 for x in xs]\nprint(xs)",
    "%time xs = sorted(xs)[1:] + [9]",
    "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot(xs)\nplt.show()\nxs.reverse()",
    "xs.append(np.random.randint(100))",
    "xs.append(int(rng.integers(100)) + random.randint(0, 9))",
    "xs += [len(line) for line in open('words.txt')]",
    "%%writefile more.py\nMORE = [5, 8]",
    "import helpers\nxs = helpers.shifted(xs)",
    "if sheet.ready({last!r}):\n    xs = xs + [len(xs)]",
]
UNSTEADY = [
    "xs.append(np.random.default_rng().random())",
    "import time\nxs.append(time.time() % 1)",
    "xs += [ord(letter) * k for k, letter in enumerate(set('abcdefghijklm'))]",
]
# An answer's cell, with {} around what students type, and the rest of its declaration.
ANSWERS = [
    ("value", "{}", "NAME = sum(xs)", ""),
    ("value", "{}", "NAME = xs", ""),  # which later cells change in place
    ("value", "{}", "NAME = (x + np.random.rand() for x in [*xs])", ""),
    ("value", "{}", "NAME = pd.Series(xs) * rng.random()", ", probe=lambda s: s.pop(0) + s.sum()"),
    ("code", "def NAME(n):\n{}", "return n * sum(xs)", ", cases={'a': lambda r, k: (k,)}"),
    (
        "code",
        "def NAME(n):\n{}",
        "xs.append(n)\nreturn np.random.rand(n) + rng.random()",
        ", cases={'a': lambda r, k: (k,)}, probe=lambda f, n: len(f(n))",
    ),
]
FILES = {
    "words.txt": "Wałęsa\nω̂\n",
    "helpers.py": "def shifted(xs):\n    return [*xs[1:], xs[0] + 1]",
}
SEEDS = """import random
random.seed(2)
np.random.seed(2)
rng = np.random.default_rng(2)
xs = [1, 4, 2]"""


def generated(seed):
    """The solution's cells, the typed answers by their blanks, and whether all code is steady."""
    rng, cells, typed = random.Random(seed), [SEEDS], {}
    changed_later = rng.randrange(4) if seed % 4 == 0 else None
    for number in range(4):
        name = f"answer{number}"
        pieces = rng.sample(STEADY if number else STEADY[:-1], 2)
        pieces += [rng.choice(UNSTEADY)] if number == changed_later else []
        cells += [piece.replace("{last!r}", repr(f"answer{number - 1}")) for piece in pieces]
        kind, frame, code, more = rng.choice(ANSWERS)
        frame, code = frame.replace("NAME", name), code.replace("NAME", name)
        solved = frame.format(hidden(code, "    " if kind == "code" else ""))
        cells += [solved, f"sheet.{kind}({name!r}, points=1{more})"]
        typed[f"def {name}" if kind == "code" else f"{name} ="] = re.sub(r" *###.*\n?", "", solved)
    return cells, typed, changed_later is None


@pytest.mark.parametrize("seed", range(16))
def test_it_is_refused_or_earns_full_marks_in_a_kernel_and_in_the_grader(seed, tmp_path, capsys):
    cells, typed, is_steady = generated(seed)
    author = Author(tmp_path, capsys).writes(*cells, files=FILES)
    code, said = author.builds()
    if code:
        assert re.search(r"question `answer\d`", said) and not is_steady, said
        return
    sheet = nbformat.from_dict(json.loads(author.answered(typed)))
    notebooks.execute(sheet, author.blank.parent)
    seen = "\n".join(map(saved_text, sheet.cells))
    assert re.findall(r"(?m)^(.) answer\d: ", seen) == ["✓"] * 4, seen
    assert author.grades(ada=typed) == {"ada": ("graded", "4")}
