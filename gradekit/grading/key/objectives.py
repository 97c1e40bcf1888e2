"""A sheet's objectives: the numbered list under "Objectives" in its Markdown."""

import re
from dataclasses import replace

from nbformat import NotebookNode

from gradekit.sheets.questions import Question
from gradekit.versions import LINK

LIST = re.compile(r"^[#* ]*Objectives\b.*\n+((?:\d+\. .*\n?(?: +.*\n?)*)+)", re.MULTILINE)


def with_objective(question: Question, notebook: NotebookNode) -> Question:
    """Add the text of a question's objective, and that objective's link if it has none."""
    text = "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    listed = LIST.search(text)
    items = re.split(r"(?m)^\d+\. ", listed[1])[1:] if listed else []
    if question.objective is None or not 0 < question.objective <= len(items):
        return question
    item = " ".join(items[question.objective - 1].split())
    aim = re.sub(rf" ?\((?:{LINK.pattern}[^()\[]*)+\)|[;.,]$", "", item)
    link = LINK.search(item)
    return replace(question, aim=aim, see=question.see or (link[2] if link else ""))
