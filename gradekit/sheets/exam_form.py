"""What an exam's hand-out keeps of a question: enough to check an answer's form, and no more."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from gradekit.sheets.call_answer import attempt
from gradekit.sheets.diagnosis.forms import kinds_of
from gradekit.sheets.inputs import Function
from gradekit.sheets.notebook_state import Namespace
from gradekit.sheets.questions import Case, Question

EXAM_NOTICE = (
    "**This is an exam.** A check tells you only whether your answer runs and has the right form, "
    "such as a number or a table. It does not tell you whether your answer is right."
)
MAY_NOT_RUN = ast.If | ast.IfExp | ast.BoolOp | ast.Try | ast.Match


def for_exam(question: Question, namespace: Namespace) -> Question:
    """Remove everything from which an answer can be read or found by trying.

    `namespace` holds the solution. Functions keep their practice inputs, without the results.
    """
    if question.probe and question.kind == "value":
        question = _with_probe_of_form(question, namespace)
    return replace(
        question,
        **_without_results({"cases": question.cases}),
        own_variants=[_without_results(variant) for variant in question.own_variants],
        variants=[],
        hints=[],
        mistakes=[],
        praise="",
        rubric={},
        see="",
        check=None,
        sealed=True,
        exam=True,
    )


def _without_results(variant: dict[str, Any]) -> dict[str, Any]:
    kept = {key: variant[key] for key in ("numbers", "text", "options") if key in variant}
    return kept | {
        "form": kinds_of(case.expected for case in variant["cases"]),
        "cases": [replace(case, expected=None, mistaken=[]) for case in variant["cases"]],
    }


def _with_probe_of_form(question: Question, namespace: Namespace) -> Question:
    """Replace a value's probe, which may hold hidden rows or the answer itself.

    The new probe only looks up what the real one looks up in the answer, such as `ax.lines[0]` or
    `model.predict`. So it raises an error for the wrong kind of object, as the real one would.
    """

    def works(source: str) -> bool:
        return attempt(namespace, question.name, probe=Function(source)).kind == "value"

    assert question.probe
    steps = [step for step in _lookups(question.probe) if works(f"lambda answer: [{step}, 0][-1]")]
    result = "answer" if works("lambda answer: answer") else "0"  # plain data also has a form
    probe = Function(f"lambda answer: [{', '.join([*steps, result])}][-1]")
    expected = attempt(namespace, question.name, probe=probe).value
    return replace(question, probe=probe, cases=[Case("answer", None, expected, [])])


def _lookups(probe: Function) -> Iterator[str]:
    """Yield each expression with which the probe always looks into its argument."""
    statements = (getattr(node, "value", node) for node in ast.parse(probe.source.strip()).body)
    functions = [node for node in statements if isinstance(node, ast.FunctionDef | ast.Lambda)]
    for function in functions[-1:]:  # those above it are its helpers
        argument = "".join(parameter.arg for parameter in function.args.args[:1])
        waiting: list[ast.AST] = [function]
        while waiting:
            node = waiting.pop()
            if lookup := _as_lookup(node, argument):
                yield lookup
            elif not isinstance(node, MAY_NOT_RUN):
                waiting += ast.iter_child_nodes(node)


def _as_lookup(node: ast.AST, argument: str) -> str:
    """Write `node` as a lookup in `answer`, if it is one and carries none of the author's data."""
    match node:
        case ast.Name(name) if name == argument:
            return "answer"
        case ast.Attribute(owner, attribute):
            step = f".{attribute}"
        case ast.Subscript(owner, ast.Constant(0)):
            step = "[0]"
        case ast.Call(owner, [], []):
            step = "()"
        case _:
            return ""
    start = _as_lookup(owner, argument)
    return start + step if start else ""
