"""The exam that docs/authoring.md walks through, as a solution notebook and as students' work."""

import json
import re
from pathlib import Path

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from gradekit import notebooks

GUIDE = (Path(__file__).parents[3] / "docs/authoring.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"```(python|markdown)\n(.*?)```", GUIDE.partition("## An exam")[2], re.DOTALL)
CELLS = [(kind, cell.strip()) for kind, block in BLOCKS for cell in block.split("# %%")]
AUTOMATIC = 13  # of its 16 points
# Right answers that are not the solution's, by how their blank cells start.
RIGHT = {
    "share =": "share = round(given['red'] / (given['red'] + given['blue']), 3)",
    "pure =": "pure = 'C and a'",
    "def widest_gap": "def widest_gap(v):\n    return len(v) - 2 - np.diff(v)[::-1].argmax()",
    "class Majority": "class Majority:\n    def fit(self, X, y):\n        self.y = list(y)\n"
    "        return self\n    def predict(self, X):\n"
    "        return [max(self.y, key=self.y.count)] * len(X)",
    "model =": "from sklearn.svm import SVC\nmodel = SVC().fit(X, y)",
    "def bootstraps": "import random\ndef bootstraps(n):\n"
    "    return iter(lambda: random.choices(range(n), k=n), None)",
    "def shares": "def shares(c):\n    return [int(x if x >= 0 else 'no') / sum(c) for x in c]",
    "def plot_curve": "def plot_curve(ax, s):\n    ax.plot(np.arange(len(s)) + 1, s, 'o-')\n"
    "    ax.set(xlabel='Depth')",
    "centred =": "centred = table.apply(lambda column: column - column.mean()).iloc[::-1]",
}


def write_solution(folder):
    cells = [(new_code_cell if k == "python" else new_markdown_cell)(text) for k, text in CELLS]
    notebooks.write(new_notebook(cells=cells), folder / "midterm.ipynb")
    return folder / "midterm.ipynb"


def answered(blank, answers):
    """The notebook at the path `blank`, with the cells replaced that start like these keys."""
    notebook = json.loads(blank.read_bytes())
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        cell["source"] = next((v for k, v in answers.items() if source.startswith(k)), source)
    return json.dumps(notebook).encode()
