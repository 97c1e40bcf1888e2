"""What students get of a solution: its cells with blanks, and its questions for practice."""

import hashlib
import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lecturekit.errors import SheetError
from lecturekit.sheets.answer_boxes import BOX, PLACEHOLDER, as_first_worded
from lecturekit.sheets.choices import PROMPT
from lecturekit.sheets.diagnosis.forms import kind_of
from lecturekit.sheets.feedback import options_as_markdown
from lecturekit.sheets.inputs import Function
from lecturekit.sheets.markers import MARKER, blanks, without_solutions
from lecturekit.sheets.portable import portable
from lecturekit.sheets.questions import FORMAT, Case, Question
from lecturekit.sheets.solution import Solution, naming_cell
from lecturekit.sheets.values import NotData

LOGIN = 'login = ""  # type your login between the quotes: your numbers follow from it'


def student_copy(solution: Solution, exam: bool = False) -> NotebookNode:
    """The notebook with blanks for its solutions and checks for its declarations, not yet run."""
    drawn = {one.question.name for one in solution.declarations if one.numbers}
    cells = [new_code_cell(LOGIN)] if exam and drawn else []
    for index in range(len(solution.notebook.cells)):
        with naming_cell(solution.path, solution.notebook, index):
            cell = _blanked(solution, index)
        for question in (one.question for one in solution.declarations):
            blank = re.compile(rf"^{question.name} = \.\.\.$", re.MULTILINE)
            if cell.cell_type != "code" or not blank.search(cell.source):
                continue
            if question.name in drawn:
                draw = ")" if exam else ", draw=1)  # change the draw for new numbers"
                cells.append(
                    new_code_cell(f'given = {solution.variable}.numbers("{question.name}"{draw}')
                )
                declaring = solution.notebook.cells[solution.cells[question.name]].metadata
                cells[-1].metadata.update({"alt": declaring.alt} if "alt" in declaring else {})
            elif question.options:
                if not cells or cells[-1].cell_type != "markdown":
                    cells.append(new_markdown_cell())
                cells[-1].source += options_as_markdown(question)
            if question.options:
                more = ", or the letters" * question.several
                cell.source = blank.sub(rf"\g<0>  {PROMPT}{more}", cell.source)
        if cell.source.strip():
            cells.append(cell)
    stamp = {"format": FORMAT, "sheet": solution.path.stem, "built": fingerprint(cells)}
    return new_notebook(
        cells=cells, metadata={"lecturekit": stamp | ({"exam": True} if exam else {})}
    )


def fingerprint(cells: list[NotebookNode]) -> str:
    text = "\0".join(cell.source for cell in cells if cell.source.strip())
    return hashlib.sha256(as_first_worded(text).encode()).hexdigest()[:16]


def for_practice(questions: list[Question], warnings: list[str]) -> Iterator[Question]:
    """With the answers, but with no rubric, and no `check` that would carry solution code."""
    for question in questions:
        try:
            check = question.check and portable(question.check, [one.name for one in questions])
            yield replace(question, check=check, rubric={}, own_variants=[])
        except NotData as error:
            warnings.append(
                f"students cannot have the check of `{question.name}`, since {error}. They learn "
                "only whether an answer is yours, a named mistake, or of the right form"
            )
            yield replace(question, check=None, sealed=True)


def for_exam(question: Question) -> Question:
    """Nothing from which an answer can be read or found. Functions keep their practice inputs."""
    question = replace(question, see="")
    bare = replace(question, hints=[], mistakes=[], praise="", rubric={}, check=None, variants=[])
    if question.kind == "code":
        cases = [replace(case, mistaken=[]) for case in question.cases]
        return replace(bare, cases=cases, sealed=bool(question.check), exam=True)
    if question.probe:  # it may hold rows that students are not to see
        cases, probe = [Case("answer", None, None, [])], Function("lambda answer: 0")
        return replace(bare, cases=cases, probe=probe, sealed=True, form=kind_of(0))
    own = [*map(_withheld, question.own_variants)]
    return replace(bare, **_withheld(vars(bare)), sealed=True, own_variants=own)


def _withheld(fields: dict[str, Any]) -> dict[str, Any]:
    kept: dict[str, Any] = {
        key: fields[key] for key in ("numbers", "text", "options") if key in fields
    }
    for case in fields["cases"]:
        kept |= {
            "form": kind_of(case.expected),
            "cases": [replace(case, expected=None, mistaken=[])],
        }
    return kept


def _blanked(solution: Solution, index: int) -> NotebookNode:
    cell, questions = deepcopy(solution.notebook.cells[index]), solution.declarations
    if declared := [name for name, at in solution.cells.items() if at == index]:
        markers = filter(None, map(MARKER.match, cell.source.splitlines()))
        if any(marker[3].upper() == "SOLUTION" for marker in markers):
            raise SheetError("a declaration needs its own cell, below the solution's")
        return new_code_cell("\n".join(f'{solution.variable}.check("{name}")' for name in declared))
    cell.metadata.pop("nbgrader", None)
    if cell.cell_type == "code":
        variables = [one.question.name for one in questions if one.question.kind != "code"]
        cell.source = without_solutions(cell.source, blanks(variables))
        cell.update(outputs=[], execution_count=None)
    else:
        cell.source = without_solutions(cell.source)
    for name in (name for name, at in solution.boxes.items() if at == index):
        cell.source = f"{cell.source}\n\n{BOX.format(name=name)}\n\n{PLACEHOLDER}".lstrip()
    if attachments := cell.pop("attachments", None):
        cell.attachments = {k: v for k, v in attachments.items() if k in cell.source}
    return cell
