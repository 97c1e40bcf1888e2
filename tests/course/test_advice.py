"""The code that a sheet's text, hints and messages suggest works as typed in the blank sheet."""

import builtins
import inspect
import re
from functools import reduce
from importlib.util import find_spec

import pytest

from gradekit.sheets.call_answer import defining_names
from gradekit.sheets.solution_markers import without_solutions
from tests.course.sheets import STEMS, solution, untouched

# A name that is called or has an attribute: `cdist(`, `np.linalg.norm`, `row.max`
USED_NAME = re.compile(r"""(?<![\w.'"])[A-Za-z_]\w*(?:(?:\.\w+)+|(?=\())""")


def advice(sheet):
    """Each question with the code in backticks that a student reads for it."""
    start = 0
    for declaration in sheet.declarations:
        question = declaration.question
        declares = re.compile(rf'sheet\.{question.kind}\(\s*"{question.name}"')
        [end] = [i for i, cell in enumerate(sheet.notebook.cells) if declares.search(cell.source)]
        cells = (cell for cell in sheet.notebook.cells[start:end] if cell.cell_type == "markdown")
        texts = [without_solutions(cell.source) for cell in cells]
        text = "\n".join([*texts, *question.hints, *question.mistakes, question.praise])
        text = re.sub(r"a function `(\w+)\(", r"`\1` `\1(", text)  # one for the student to make
        yield question, re.findall(r"`([^`]+)`", re.sub(r"```.*?```", "", text, flags=re.DOTALL))
        start = end


@pytest.mark.parametrize("stem", STEMS)
def test_advice_has_no_unknown_name_replaces_no_answer_and_is_not_forbidden(stem):
    sheet = solution(stem)
    blank = untouched(stem)
    questions = [declaration.question for declaration in sheet.declarations]
    functions = [blank[question.name] for question in questions if question.kind == "code"]
    parameters = {name for f in functions for name in inspect.signature(f).parameters}
    named = set()  # the variables that this question or an earlier one tells the student to make
    for question, spans in advice(sheet):
        imported = {}
        for span in filter(re.compile(r"(from|import) ").match, spans):
            exec(span, imported)
        assert not [q.name for q in questions if q.name in imported], question.name
        known = vars(builtins) | blank | imported
        # The text may name a variable for the student to make, as in "a fitted `model`".
        targets = re.findall(r"(?m)^(\w+$|[\w, ()]+(?= = ))", "\n".join(spans))
        named |= {*re.findall(r"\w+", " ".join(targets))}
        forbidden = tuple(home for name in question.forbid for home in defining_names(name))
        code = " ".join(span for span in spans if not span.startswith(("from ", "import ")))
        for name in USED_NAME.findall(code):
            root, *attributes = name.split(".")
            if root in parameters or (root in named and not find_spec(root) and root not in known):
                continue
            assert root in known, f"`{name}` in {question.name}"
            thing = reduce(getattr, attributes, known[root])
            home = f"{getattr(thing, '__module__', '')}.{getattr(thing, '__qualname__', '')}."
            assert not home.startswith(forbidden), f"`{name}` in {question.name}"
