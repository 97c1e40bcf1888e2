"""What students get of a solution: its cells with blanks, and its questions for practice."""

import re
from copy import deepcopy
from urllib.parse import unquote

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from gradekit.errors import SheetError
from gradekit.files import digest
from gradekit.grading.key.solution import Solution, code_cells, naming_cell
from gradekit.sheets.answer_boxes import BOX, PLACEHOLDER, as_first_worded
from gradekit.sheets.clicked_options import PROMPT
from gradekit.sheets.exam_form import EXAM_NOTICE
from gradekit.sheets.feedback import options_as_markdown
from gradekit.sheets.questions import FORMAT
from gradekit.sheets.solution_markers import MARKER, blanks, without_solutions

LOGIN = 'login = ""  # type your login between the quotes: your numbers follow from it'


def student_copy(solution: Solution, exam: bool = False) -> NotebookNode:
    """Return the notebook with blanks for its solutions and checks for its declarations."""
    cells = [new_markdown_cell(EXAM_NOTICE)] if exam else []
    if exam and any(question.is_drawn for question in solution.questions):
        cells.append(new_code_cell(LOGIN))
    for index in range(len(solution.notebook.cells)):
        with naming_cell(solution.path, solution.notebook, index):
            cell = _blanked(solution, index)
        for question in solution.questions:
            blank = re.compile(rf"^{question.name} = \.\.\.$", re.MULTILINE)
            if cell.cell_type != "code" or not blank.search(cell.source):
                continue
            if question.is_drawn:
                cells.append(_numbers_cell(solution, question.name, exam))
            elif question.options:
                if not cells or cells[-1].cell_type != "markdown":
                    cells.append(new_markdown_cell())
                cells[-1].source += options_as_markdown(question)
            if question.options:
                more = ", or the letters" if question.several and not question.is_drawn else ""
                cell.source = blank.sub(rf"\g<0>  {PROMPT}{more}", cell.source)
        if cell.source.strip():
            cells.append(cell)
    stamp = {"format": FORMAT, "sheet": solution.path.stem, "built": fingerprint(cells)}
    return new_notebook(
        cells=cells, metadata={"lecturekit": stamp | ({"exam": True} if exam else {})}
    )


def typed_copy(solution: Solution) -> dict[str, str]:
    """Return the code cells of a student who has typed the solution into every blank.

    The cells keep the numbers that they have in the solution notebook.
    """
    cells = {
        number: without_solutions(source, lambda solved, _: solved.splitlines())
        for number, source in code_cells(solution.notebook).items()
    }
    for index in set(solution.cells.values()):
        drawn = (
            q.name for q in solution.questions if q.is_drawn and solution.cells[q.name] == index
        )
        answers = [f'{name} = {name}(**{solution.variable}.numbers("{name}"))' for name in drawn]
        cells[str(index + 1)] = "\n".join([*answers, _blanked(solution, index).source])
    return cells


def _numbers_cell(solution: Solution, name: str, exam: bool) -> NotebookNode:
    draw = ")" if exam else ", draw=1)  # change the draw for new numbers"
    declaring = solution.notebook.cells[solution.cells[name]].metadata
    alt = {"alt": declaring.alt} if "alt" in declaring else {}
    return new_code_cell(f'given = {solution.variable}.numbers("{name}"{draw}', metadata=alt)


def fingerprint(cells: list[NotebookNode]) -> str:
    """Return a digest of the cells' text, apart from the notices that every sheet has."""
    text = "\0".join(cell.source for cell in cells if cell.source.strip() not in ("", EXAM_NOTICE))
    return digest(as_first_worded(text).encode(), 16)


def _blanked(solution: Solution, index: int) -> NotebookNode:
    cell = deepcopy(solution.notebook.cells[index])
    if declared := [name for name, at in solution.cells.items() if at == index]:
        markers = filter(None, map(MARKER.match, cell.source.splitlines()))
        if any(marker[3].upper() == "SOLUTION" for marker in markers):
            raise SheetError("a declaration needs its own cell, below the solution's")
        return new_code_cell("\n".join(f'{solution.variable}.check("{name}")' for name in declared))
    cell.metadata.pop("nbgrader", None)
    if cell.cell_type == "code":
        variables = [question.name for question in solution.questions if question.kind != "code"]
        cell.source = without_solutions(cell.source, blanks(variables))
        cell.update(outputs=[], execution_count=None)
    else:
        cell.source = without_solutions(cell.source)
    for name in (name for name, at in solution.boxes.items() if at == index):
        cell.source = f"{cell.source}\n\n{BOX.format(name=name)}\n\n{PLACEHOLDER}".lstrip()
    if attachments := cell.pop("attachments", None):
        cell.attachments = {k: v for k, v in attachments.items() if _shows(cell.source, k)}
    return cell


def _shows(text: str, attachment: str) -> bool:
    """Return whether Markdown refers to this attachment, and not to one with a longer name."""
    link = rf"""attachment:{re.escape(attachment)}(?=[)>"']|\s+["']|\s*$)"""
    return bool(re.search(link, unquote(text), re.MULTILINE))
