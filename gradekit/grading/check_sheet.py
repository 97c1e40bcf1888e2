"""`lecturekit check`: the notebook's own checks and summary, from a terminal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gradekit.errors import SheetError
from gradekit.grading.limits import Allowance, Limits
from gradekit.grading.running.notebook_run import NotebookRun, explained
from gradekit.grading.running.session import Fault, Notebook, Session
from gradekit.grading.running.worker import entry
from gradekit.grading.sandbox.starting import FreshWorkers
from gradekit.grading.submissions.documents import Document, Unreadable, read_document
from gradekit.sheets import clicked_options as choices
from gradekit.sheets.answer_boxes import BOX, FIRST_PLACEHOLDER, as_first_worded
from gradekit.sheets.feedback import explain, summarize
from gradekit.sheets.judging import Result
from gradekit.sheets.questions import Question, practice_path, read_practice
from gradekit.sheets.run_cases import builds_on, unless_waiting
from gradekit.sheets.stamps import outdated


@dataclass(frozen=True)
class Checked:
    path: Path
    questions: list[Question]
    results: list[Result]
    faults: Sequence[str] = ()
    outdated: str = ""

    @property
    def is_done(self) -> bool:
        return all(result.is_done for result in self.results)


def check(path: Path, say: Callable[[str], None], exercises: Path) -> bool:
    """Say how each answer does, and return whether all pass."""
    checked = check_notebook(path, exercises)
    for question, result in zip(checked.questions, checked.results, strict=True):
        options = {} if result.is_done else question.options
        see = question.see_from(path.parent)
        has_hints = question.hints and result.status == "failed"
        last = "Its check in the notebook has hints." if has_hints else ""
        say(explain(result, (), question.objective, options, see, last).text)
    for fault in checked.faults:
        say(fault)
    is_exam = any(question.exam for question in checked.questions)
    say("\n" + summarize(checked.results, [*filter(None, [checked.outdated])], is_exam).text)
    return checked.is_done


def check_notebook(path: Path, exercises: Path) -> Checked:
    """Try every answer on the practice cases beside the notebook, or else in `exercises`.

    The notebook runs in its own folder, with the student's own rights.
    """
    document, folder = read_sheet(path), path.resolve().parent
    place, sheet = _practice_for(document, path, [folder, folder.parent / "exercises", exercises])
    questions = [
        document.variant(question) if document.login or question.variants else question
        for question in read_practice(place, sheet)
        if question.points
    ]
    given = {question.name: question.numbers for question in questions if question.numbers}
    clicked = {} if choices.is_typed(document.cells.values()) else choices.recall(path, sheet)
    clicked |= document.choices
    limits, stopped_before, results = (
        Limits().fitted(questions),
        dict[Any, Fault](),
        dict[str, Result](),
    )
    with FreshWorkers(entry(document.cells, questions), limits.memory, folder) as workers:
        notebook = Notebook(
            workers, document.cells, {}, limits, Allowance(limits.submission), given
        )
        run = NotebookRun(Session(notebook), stopped_before)
        if any(verdict.may_need_more_time for verdict in run.run(questions).values()):
            run = NotebookRun(Session(notebook), stopped_before, thorough=True)
            run.run(questions)
    for question in questions:
        name, verdict = question.name, run.verdicts[question.name]
        result = choices.or_clicked(explained(verdict), question, clicked)
        if question.kind == "written" and _is_untouched(name, document):
            result = replace(result, status="blank", message="Its answer box is still empty.")
        earlier = builds_on(name, questions, verdict.uses)
        results[name] = unless_waiting(result, (results[other] for other in earlier))
    faults = [*run.faults().values()]
    if unsaved := [name for name in clicked if document.choices.get(name) != clicked[name]]:
        faults.append(f"The grader would miss these clicks. Type them: {', '.join(unsaved)}.")
    return Checked(path, questions, [*results.values()], faults, outdated(path, place, sheet))


def _is_untouched(name: str, document: Document) -> bool:
    ending = f"{BOX.format(name=name)}\n\n{FIRST_PLACEHOLDER}"
    return any(as_first_worded(text).strip().endswith(ending) for text in document.texts.values())


def read_sheet(path: Path) -> Document:
    try:
        return read_document(path.name, path.read_bytes())
    except Unreadable as error:
        raise SheetError(f"{path} {error}.") from None
    except OSError as error:
        raise SheetError(f"{path} cannot be read: {error.strerror}.") from None


def _practice_for(document: Document, path: Path, places: list[Path]) -> tuple[Path, str]:
    """Find the sheet that the notebook names, or else the one whose answers it defines."""
    known = [
        (p, f.stem) for p in places for f in sorted(practice_path(p, "").parent.glob("[!.]*.json"))
    ]
    if document.sheets:  # if its cases are nowhere, reading them will say what is missing
        named = ((place, sheet) for place, sheet in known if sheet in document.sheets)
        return next(named, (places[0], document.sheets[0]))
    fit = {one: len(document.names([q.name for q in read_practice(*one)])) for one in known}
    if not any(fit.values()):
        raise SheetError(f"{path} is not an exercise sheet with its `practice` folder beside it.")
    return max(fit, key=lambda one: (one[1] in path.stem, fit[one]))
