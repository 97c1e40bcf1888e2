"""A sheet's quizzes as forms, with the checker's own verdict on every possible answer."""

import json
import re
from html import escape
from itertools import combinations

from nbformat import NotebookNode
from nbformat.v4 import new_output

from gradekit.sheets.call_answer import Outcome
from gradekit.sheets.feedback import explain, markup, options_as_markdown
from gradekit.sheets.judging import judge
from gradekit.sheets.questions import Question


def with_forms(sheet: NotebookNode, questions: list[Question]) -> NotebookNode:
    """Each form replaces the options, the answer's cell and the check. A sealed quiz gets none."""
    for question in questions:
        quiz = question.variant(None) if question.variants else question
        if quiz.kind != "quiz" or quiz.sealed or quiz.exam or not quiz.cases:
            continue
        check = _place(sheet, rf"\w+\.check\(.{quiz.name}.\)")
        answer = _place(sheet, rf"{quiz.name} = \.\.\.")
        if check is None or answer is None:  # they share their cells with other code
            continue
        options, above = options_as_markdown(quiz), sheet.cells[answer - 1]
        above.source = above.source.removesuffix(options)
        for data in (output.get("data", {}) for output in above.get("outputs", [])):
            if "text/markdown" in data:  # where the numbers are drawn
                data["text/markdown"] = data["text/markdown"].removesuffix(options)
        sheet.cells[check].outputs = [new_output("display_data", {"text/html": form(quiz)})]
        sheet.cells[check].metadata.tags = ["remove-input"]
        del sheet.cells[answer]
    return sheet


def form(quiz: Question) -> str:
    sizes = range(1, len(quiz.options) + 1) if quiz.several else [1]
    answers = ["".join(chosen) for size in sizes for chosen in combinations(quiz.options, size)]
    verdicts = {
        answer: explain(judge(quiz, [Outcome("value", answer)]), see=quiz.see).html
        for answer in answers
    }
    kind = "checkbox" if quiz.several else "radio"
    options = "".join(
        f'<label><input type="{kind}" name="option" value="{letter}">'
        f"<span><b>({letter})</b> {markup(text)}</span></label>"
        for letter, text in quiz.options.items()
    )
    return (
        f'<form class="quiz" data-verdicts="{escape(json.dumps(verdicts))}"><fieldset>'
        f"<legend>Choose {'every right option' if quiz.several else 'one'}</legend>{options}"
        '</fieldset><button>Check</button><div class="verdict" role="status"></div></form>'
    )


def _place(sheet: NotebookNode, line: str) -> int | None:
    """Of the code cell that is just this line."""
    for place, cell in enumerate(sheet.cells):
        if cell.cell_type == "code" and re.fullmatch(rf"{line} *(#.*)?", cell.source.strip()):
            return place
    return None
