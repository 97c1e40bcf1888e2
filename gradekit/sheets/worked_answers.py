"""Worked answers: a question's outline, its answer and its "Why", from the solution notebook.

A practice file holds them only if the instructor asks. For the course's own sheets it holds a
digest, by which they are found in the installed course, if that has its solutions.
"""

import hashlib
import json
import re
import textwrap
from contextlib import suppress
from functools import cache
from typing import Any

from gradekit.errors import SheetError
from gradekit.installed import course_root
from gradekit.sheets.inputs import show
from gradekit.sheets.questions import Question
from gradekit.sheets.solution_markers import solutions_in, without_solutions

DECLARATION = re.compile(r"""^\w+\.(code|value|quiz|written)\(\s*["'](\w+)["']""", re.MULTILINE)
PART = re.compile(r"^(?=\*\*(?:Outline|Why)\.\*\*)", re.MULTILINE)
FENCE = "\n```"
Worked = dict[str, str]  # Markdown, under "outline", "answer" and "why"


def worked_answers(notebook: dict[str, Any]) -> dict[str, Worked]:
    """Return the worked answer of each question, by its name.

    The answer is in the solution regions above the declaration. The outline and the "Why" are in
    the cell below it.
    """
    found, above, latest = dict[str, Worked](), list[str](), list[Worked]()
    for cell in notebook["cells"]:
        source, is_code = "".join(cell["source"]), cell["cell_type"] == "code"
        hidden = solutions_in(source)
        if is_code and (declared := DECLARATION.findall(source)):
            latest = [{"answer": "\n\n".join(above)} for _ in declared]
            found |= {name: one for (_, name), one in zip(declared, latest, strict=True)}
            above = []
        elif is_code and hidden:
            code = without_solutions(source, lambda solution, _: solution.splitlines())
            above.append(f"```python\n{textwrap.dedent(code)}\n```")
        elif PART.match(hidden):
            for part in filter(None, PART.split(hidden)):
                for one in latest:
                    one[part[2:].partition(".")[0].lower()] = part.strip()
        elif hidden:
            above.append(hidden)
    return found


def as_pointer(worked: Worked) -> Worked:
    return {"digest": hashlib.sha256(json.dumps(worked).encode()).hexdigest()[:12]}


def on_offer(sheet: str, question: Question) -> Worked:
    """Return what the student may see of this question's solution, which may be nothing."""
    if "digest" not in question.worked:
        return question.worked
    installed = _installed(sheet).get(question.name, {})
    return installed if as_pointer(installed) == question.worked else {}


def as_markdown(question: Question, worked: Worked) -> str:
    """Return the outline as Markdown, with the answer folded away below it."""
    answer, expected = worked["answer"], question.cases[0].expected if question.cases else None
    if question.kind == "quiz":
        answer = "\n\n".join(f"**({one})** {question.options[one]}" for one in str(expected))
    elif question.numbers:
        call = f"\n\n\n{question.name} = {question.name}(**given){FENCE}"
        answer = f"{answer.removesuffix(FENCE)}{call}\n\nYour numbers give `{show(expected)}`."
    body = "\n\n".join(filter(None, [answer, question.praise, worked.get("why")]))
    folded = f"<details><summary>Show the worked answer</summary>\n\n{body}\n\n</details>"
    return f"{worked.get('outline', '')}\n\n{folded}".lstrip()


@cache
def _installed(sheet: str) -> dict[str, Worked]:
    with suppress(SheetError, OSError, ValueError):
        solution = course_root() / "solutions" / f"{sheet}.ipynb"
        return worked_answers(json.loads(solution.read_bytes()))
    return {}
