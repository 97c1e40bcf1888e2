"""Find the reasons why a person should look at a mark, such as a cause outside the answer."""

import builtins
import re
import sys
from collections.abc import Iterator, Sequence
from functools import cache

from gradekit.grading.key.answer_key import AnswerKey
from gradekit.grading.running.notebook_run import Verdict
from gradekit.grading.running.statements import Statement, split
from gradekit.grading.submissions.documents import Document
from gradekit.sheets.dependencies import ANYTHING
from gradekit.sheets.diagnosis.forms import kind_of
from gradekit.sheets.judging import UNJUDGED, Result, judge
from gradekit.sheets.questions import Question

UNDEFINED = re.compile(r"name '(\w+)' is not defined")
LOOKS_FOR_FILES = re.compile(r"\b(exists|is_?file|r?glob|listdir|iterdir)\(")
EDITS_A_MODULE = re.compile(r"^[ \t]*!.{0,500}?(\w+)\.py[ \t]*$", re.MULTILINE)
UNLESS_READY = re.compile(r"\bnot +\w+\.ready\(|\.ready\((?s:.{0,2000})\belse\b")
CONFINED = " The grader allows no other process, no network and no file outside the submission."
EARLIER_OUTPUT = re.compile(r"_+|_\d+|_oh|Out")


def reason_to_flag(
    question: Question,
    result: Result,
    verdicts: Sequence[Verdict],
    document: Document,
    key: AnswerKey,
    earlier: Sequence[Result],
) -> str:
    """Return the reason to flag an answer, or nothing if it is simply right or simply wrong."""
    as_written = next((v for v in verdicts if not v.run.session.stand_ins), verdicts[0])
    if question.is_drawn and document.login == "":
        return "No login is typed between the quotes of `login`, so the numbers are not known."
    if result.is_done:
        verdict = next((one for one in verdicts if one.passed), as_written)
        return next(_of_a_pass(question, verdict, bool(document.shows_exam)), "")
    fairest = max(reversed(verdicts), key=lambda one: len(one.run.session.stand_ins))
    causes = [
        *_not_run(result, fairest, document),
        *_needs_more_than_the_notebook(fairest, document),
        *_lost_definitions(result, fairest, document, key),
        *_replaced_names(fairest, key),
    ]
    if result.message.startswith(UNJUDGED):
        causes.append(f"{_place(fairest)} gives an answer on which the question's check breaks.")
    if document.shows_exam and _has_another_form(question, fairest):
        causes.append(f"{_place(fairest)} has a form that the exam's check may have accepted.")
    if question.is_drawn and result.status == "failed" and _hides_its_draw(question, document):
        causes.append("The notebook does not show which draw of the numbers was answered.")
    if not all(other.is_done for other in earlier):
        causes += _relies_on_ready(fairest, document)
    if not result.mistake:
        causes += _builds_on(result, fairest, as_written, earlier)
    causes += _seen_otherwise(result, as_written, document)
    if not causes or result.status == "borrowed":
        return ""
    cause = re.sub(r"\.+$", ".", causes[0])
    return cause + CONFINED if "PermissionError" in cause else cause


def _hides_its_draw(question: Question, document: Document) -> bool:
    """Return whether a practice sheet lacks one plain number for the draw of this question."""
    draws = set(document.draws(question.name))
    is_plain = len(draws) == 1 and re.fullmatch(r"-?[0-9]*", min(draws))
    return document.login is None and not is_plain


def _has_another_form(question: Question, verdict: Verdict) -> bool:
    """Return whether a value's probe gave another kind of result than the solution's.

    An exam's check does not have the probe, so it may have accepted this form.
    """
    if question.kind != "value" or not question.probe or verdict.outcomes[0].kind != "value":
        return False
    return kind_of(verdict.outcomes[0].value) != kind_of(question.cases[0].expected)


def _of_a_pass(question: Question, verdict: Verdict, is_exam: bool) -> Iterator[str]:
    """Yield the reasons to flag an answer although it passes."""
    for index, text in verdict.run.faults().items():
        sets_it = question.name in verdict.run.statements[index].writes
        if sets_it and index in verdict.rests_on and verdict.run.session.faults[index].stopped:
            yield f"{text}, and the answer was marked without it."
    if (
        question.kind == "quiz"
        and verdict.changed_later
        and judge(question, verdict.changed_later[1]).mistake
    ):
        yield f"{verdict.changed_later[0]} gives a second, different letter. The first was marked."
    elif (
        is_exam and question.kind == "value" and verdict.changed_later
    ):  # or it could hold two guesses
        yield f"{verdict.changed_later[0]} gives a second, different answer. The first was marked."


def _not_run(result: Result, verdict: Verdict, document: Document) -> Iterator[str]:
    """Yield the statements and calls that might have worked in Jupyter, but not in the grader."""
    run, newer = verdict.run, document.python > sys.version_info[:2]
    for index, text in run.faults().items():
        if index not in verdict.rests_on:
            continue
        fault, statement = run.session.faults[index], run.statements[index]
        if ANYTHING in statement.writes and not _missing(result, verdict):
            continue  # the answer has all the names that it looks for
        if fault.foreign:
            yield f"{text}."
        elif newer and fault.text.startswith("is not valid"):
            yield f"{text}. The notebook was written for a newer Python than the grader's."
    for outcome in verdict.outcomes:
        if outcome.foreign:
            raised = f"raised {outcome.value}: " + outcome.detail.partition("\n")[0]
            yield f"{_place(verdict)} {outcome.value if outcome.kind == 'limit' else raised}."


def _needs_more_than_the_notebook(verdict: Verdict, document: Document) -> Iterator[str]:
    """Yield the signs that an answer needs a file, a command, an encoding or an earlier output."""
    for number in _cells_behind(verdict):
        if LOOKS_FOR_FILES.search(document.cells[str(number)]):
            yield f"Cell {number} looks for files, which may not have been handed in."
    own = _own(verdict)
    imports = [one for one in _behind(verdict) if one.imports]
    for place, cell in document.cells.items():
        if (command := EDITS_A_MODULE.search(cell)) and any(
            command[1] in one.text for one in imports
        ):
            yield f"Cell {place} (`{command[0][:80]}`) is a shell command, and none is run."
    if own and document.encoding != "utf-8" and not document.cells[str(own.cell)].isascii():
        yield f"{own} is not in Unicode, and was read as {document.encoding}."
    if name := next(filter(EARLIER_OUTPUT.fullmatch, sorted(verdict.uses)), None):
        yield f"{_place(verdict)} reads `{name}`, and the grader keeps no cell's output."


def _lost_definitions(
    result: Result, verdict: Verdict, document: Document, key: AnswerKey
) -> Iterator[str]:
    """Yield the missing names whose cell has become text or was deleted."""
    blank, given = _given(key)
    for name in sorted(_missing(result, verdict)):
        defines = re.compile(rf"^[ \t]*(?:(?:def|class) +{name}\b|{name} *=[^=]).*", re.MULTILINE)
        for number, text in document.texts.items():
            if any(line not in key.text for line in defines.findall(text)):
                yield f"Cell {number} defines `{name}`, but as text, which does not run."
        if name in given and not any(name in one.binds for one in verdict.run.statements):
            cell = next(statement.cell for statement in blank if name in statement.binds)
            yield f"{_place(verdict)} needs `{name}`, and the sheet's cell {cell} for it is gone."


def _replaced_names(verdict: Verdict, key: AnswerKey) -> Iterator[str]:
    """Yield the statements in other cells that replace a name of the sheet's or of Python's."""
    blank, given = _given(key)
    # A student may reuse the sheet's names, but not those that its functions or Python need.
    taken = {name for statement in blank if statement.defines for name in statement.reads} & given
    if _errors(verdict):
        taken |= vars(builtins).keys() | {name for s in blank if s.imports for name in s.binds}
    own, unchanged = _own(verdict), {statement.shape for statement in blank}
    for statement in _behind(verdict):
        if own and statement.cell != own.cell and statement.shape not in unchanged:
            for name in sorted(statement.binds & verdict.uses & taken):
                yield f"{statement} replaces `{name}`, which the answer uses."


def _relies_on_ready(verdict: Verdict, document: Document) -> Iterator[str]:
    """Yield the cells that may do something else in Jupyter, where `sheet.ready` was false.

    In the grader it is true, since a real verdict would let a notebook find answers by trying.
    """
    for number in _cells_behind(verdict):
        if UNLESS_READY.search(document.cells[str(number)]):
            yield f"Cell {number} has code for when `sheet.ready` is false, which the grader skips."


def _behind(verdict: Verdict) -> list[Statement]:
    """Return the statements that the answer depends on, from top to bottom."""
    return [verdict.run.statements[index] for index in sorted(verdict.rests_on)]


def _cells_behind(verdict: Verdict) -> list[int]:
    return sorted({statement.cell for statement in _behind(verdict)})


def _builds_on(
    result: Result, fairest: Verdict, as_written: Verdict, earlier: Sequence[Result]
) -> Iterator[str]:
    """Yield the earlier mistakes that may cost twice, because no stand-in could replace them."""
    stand_ins = fairest.run.session.stand_ins
    values = (other for other in earlier if other.name not in stand_ins)
    for other in values:
        if other.status == "failed" and other.name in fairest.uses:
            yield f"{_place(fairest)} uses `{other.name}`, which is wrong, and may cost twice."
    if stand_ins and any(outcome.kind == "value" for outcome in as_written.outcomes):
        for error in sorted(_errors(fairest) - _errors(as_written)):
            names = " and ".join(f"`{name}`" for name in stand_ins)
            yield f"{_place(fairest)} {error} when a correct {names} replaced the student's."


def _seen_otherwise(result: Result, verdict: Verdict, document: Document) -> Iterator[str]:
    """Yield the signs that the student's own check called this answer correct."""
    if verdict.passes_practice:
        yield f"{_place(verdict)} passes the student's practice cases, but not new ones."
    if cell := document.shown.get(result.name):
        yield f"Cell {cell} was saved saying “correct”, but run from the top, the answer is not."


def _missing(result: Result, verdict: Verdict) -> set[str]:
    """Return the names that the answer needed, and that were not defined."""
    faults = verdict.run.faults()
    told = [*(o.detail for o in verdict.outcomes), *(faults.get(i, "") for i in verdict.rests_on)]
    blank = {result.name} if verdict.result.status == "blank" else set()
    return {*UNDEFINED.findall("\n".join(told)), *blank}


def _errors(verdict: Verdict) -> set[str]:
    faults = (
        fault.text for i, fault in verdict.run.session.faults.items() if i in verdict.rests_on
    )
    raised = {f"raised {outcome.value}" for outcome in verdict.outcomes if outcome.kind == "error"}
    return raised | {text.partition(":")[0] for text in faults}


def _own(verdict: Verdict) -> Statement | None:
    """Return the last statement that sets the answer."""
    behind = reversed(_behind(verdict))
    return next((one for one in behind if one.writes & {verdict.result.name, ANYTHING}), None)


def _place(verdict: Verdict) -> str:
    return str(_own(verdict) or "The answer")


def _given(key: AnswerKey) -> tuple[list[Statement], set[str]]:
    """Return the statements of the unanswered sheet, and the names they set other than answers."""
    blank = _statements(tuple(key.blank.items()))
    return blank, {name for statement in blank for name in statement.binds} - key.points.keys()


@cache
def _statements(cells: tuple[tuple[str, str], ...]) -> list[Statement]:
    return [statement for statement, _ in split(dict(cells))]
