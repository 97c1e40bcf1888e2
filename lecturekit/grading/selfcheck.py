"""`lecturekit check`: the notebook's own checks and summary, from a terminal."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from lecturekit.errors import SheetError
from lecturekit.grading.limits import Allowance, Limits
from lecturekit.grading.marking import faults_of
from lecturekit.grading.running.notebook_run import Run
from lecturekit.grading.running.worker import entry
from lecturekit.grading.sandbox.starting import FreshWorkers
from lecturekit.grading.submissions.documents import Document, Unreadable, read_document
from lecturekit.sheets import choices
from lecturekit.sheets.feedback import explain, summarize
from lecturekit.sheets.judging import Result, judge
from lecturekit.sheets.questions import practice_path, read_practice
from lecturekit.sheets.trying import builds_on, unless_waiting


def check(path: Path, say: Callable[[str], None], exercises: Path) -> bool:
    """Whether every answer passes the practice cases beside it, or else those in `exercises`.

    The notebook runs in its own folder, with the student's own rights.
    """
    document, folder, limits = _read(path), path.resolve().parent, Limits()
    place, sheet = _practice_for(document, path, [folder, folder.parent / "exercises", exercises])
    questions = read_practice(place, sheet)
    clicked = {} if choices.is_typed(document.cells.values()) else choices.recall(path, sheet)
    clicked |= document.choices
    names, results = [question.name for question in questions], dict[str, Result]()
    budget = Allowance(limits.submission)
    with (
        FreshWorkers(entry(document.cells, questions), folder=folder) as workers,
        closing(Run(workers, document.cells, names, limits, budget, patient=names)) as run,
    ):
        for question in questions:
            result = choices.or_clicked(judge(question, run.outcomes(question)), question, clicked)
            earlier = builds_on(question.name, questions, run.names_used(question.name))
            results[question.name] = unless_waiting(result, (results[name] for name in earlier))
            told = explain(
                results[question.name], question.hints, question.objective, question.options
            )
            say(told.text)
    for fault in faults_of(run).values():
        say(fault)
    if unsaved := [name for name in clicked if document.choices.get(name) != clicked[name]]:
        say(f"The grader would miss these clicks. Type them: {', '.join(unsaved)}.")
    say("\n" + summarize([*results.values()]).text)
    return all(result.status == "passed" for result in results.values())


def _read(path: Path) -> Document:
    try:
        return read_document(path.name, path.read_bytes())
    except Unreadable as error:
        raise SheetError(f"{path} {error}.") from None
    except OSError as error:
        raise SheetError(f"{path} cannot be read: {error.strerror}.") from None


def _practice_for(document: Document, path: Path, places: list[Path]) -> tuple[Path, str]:
    """The sheet that the notebook says it is, or else the one whose answers it defines."""
    known = [
        (p, f.stem) for p in places for f in sorted(practice_path(p, "").parent.glob("*.json"))
    ]
    if document.sheets:  # if its cases are nowhere, reading them will say what is missing
        named = ((place, sheet) for place, sheet in known if sheet in document.sheets)
        return next(named, (places[0], document.sheets[0]))
    fit = {one: len(document.names([q.name for q in read_practice(*one)])) for one in known}
    if not any(fit.values()):
        raise SheetError(f"{path} is not an exercise sheet with its `practice` folder beside it.")
    return max(fit, key=lambda one: (one[1] in path.stem, fit[one]))
