"""Write small solution notebooks, and use them through the commands."""

import json
from pathlib import Path

from gradekit import notebooks
from lecturekit.cli import main
from tests.gradekit.grading.tiny import grade, notebook, rows, write

OPENING = (
    "import numpy as np, pandas as pd\nfrom lecturekit.sheets import Sheet\n"
    'sheet = Sheet("own", files={})'
)


def hidden(code, indent=""):
    lines = ["### BEGIN SOLUTION", *code.splitlines(), "### END SOLUTION"]
    return "\n".join(indent + line for line in lines)


def value(name, code, more=""):
    """The two cells of a value question that is worth one point."""
    return [hidden(f"{name} = {code}"), f'sheet.value("{name}", points=1, {more})']


def markdown(source, **more):
    return {"cell_type": "markdown", "source": source, "metadata": {}, **more}


def edit(path, old, new):
    notebook = notebooks.read(path)
    assert any(old in cell.source for cell in notebook.cells)
    for cell in notebook.cells:
        cell.source = cell.source.replace(old, new)
    notebooks.write(notebook, path)


class Author:
    """An instructor with one sheet, `own`, in an empty folder."""

    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys
        self.solution = folder / "solutions/own.ipynb"
        self.blank = folder / "exercises/own.ipynb"

    def writes(self, *cells, files=None):
        opening = OPENING.format([*(files or {})])
        write(self.solution.parent, {"own.ipynb": notebook([opening, *cells]), **(files or {})})
        return self

    def runs(self, *words):
        """The command's exit code, and all that it printed."""
        self._capsys.readouterr()
        return main([*map(str, words)]), "".join(self._capsys.readouterr())

    def builds(self, *options):
        return self.runs("build", self.solution, *options)

    def answered(self, answers):
        """The built sheet, with the cells replaced that start like these keys."""
        sheet = json.loads(self.blank.read_bytes())
        for cell in sheet["cells"]:
            source = "".join(cell["source"])
            cell["source"] = next((v for k, v in answers.items() if source.startswith(k)), source)
            cell.update({"outputs": []} if "outputs" in cell else {})
        return json.dumps(sheet).encode()

    def checks(self, answers):
        mine = self.blank.with_name("mine.ipynb")
        mine.write_bytes(self.answered(answers))
        return self.runs("check", mine)[1]

    def grades(self, **students):
        """Each student's status and score. A list is a notebook's cells, and a dict its answers."""
        files = {
            f"{name}.ipynb": self.answered(work) if isinstance(work, dict) else notebook(work)
            for name, work in students.items()
        }
        inbox = write(self.folder / "in", files)
        return grade(self.solution, inbox, self.folder / "out", "--unconfined")

    def reason(self, student):
        return rows(Path(self.folder, "out/review.csv"))[student]["reason"]
