"""Run one notebook and score its answers. A fault costs only the question that has it."""

from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from gradekit.grading.automatic.flags import reason_to_flag
from gradekit.grading.automatic.retries import Retries, best_of
from gradekit.grading.key.answer_key import AnswerKey
from gradekit.grading.limits import Allowance
from gradekit.grading.results.grades import Marks
from gradekit.grading.running.notebook_run import Verdict, explained
from gradekit.grading.running.session import Notebook, Session
from gradekit.grading.running.worker import entry
from gradekit.grading.sandbox import confining
from gradekit.grading.sandbox.starting import ConfinedWorkers, FreshWorkers, UnprivilegedWorkers
from gradekit.grading.submissions.documents import Document
from gradekit.installed import course_root, installed
from gradekit.sheets.clicked_options import or_clicked
from gradekit.sheets.inputs import show
from gradekit.sheets.judging import letters
from gradekit.sheets.questions import Question

MOST_FAULTS = 20  # that are reported
LONGEST_CODE, LONGEST_VALUE = 10_000, 300  # characters of an answer that are shown


def workers_for(
    key: AnswerKey, confined: bool, hidden: list[Path], chance: int = 0
) -> FreshWorkers:
    """Start workers for a sheet, which cannot read the `hidden` paths if they are `confined`.

    Only the control gives a `chance` above 0. It runs one notebook, so it loads no libraries in
    advance.
    """
    if not confined or confining.obstacle():  # only Gradescope goes on in spite of an obstacle
        kind = UnprivilegedWorkers if confined else FreshWorkers
        return kind(entry(key.blank, key.questions), key.limits.memory, chance=chance)
    start = entry(key.blank, key.questions, [] if chance else installed.preload)
    secret = [*hidden, key.path, key.path.parent, course_root()]
    return ConfinedWorkers(start, key.limits.memory, secret, chance)


@dataclass(frozen=True)
class Runs:
    """What came of running one notebook: as it is, with stand-ins, and with more time."""

    verdicts: dict[str, list[Verdict]]  # for each question, one from each run that tried it
    faults: list[str]  # in the statements of the notebook as it is
    cut_short: bool  # it took too long as a whole
    lost: bool  # its worker kept being killed from outside


def run_notebook(document: Document, key: AnswerKey, workers: FreshWorkers) -> Runs:
    """Run a student's notebook in workers, and call each answer on its cases."""
    key = replace(key, questions=[*map(document.variant, key.questions)])
    budget, files = Allowance(key.limits.submission), key.files | document.files
    given = {question.name: question.numbers for question in key.questions if question.is_drawn}
    notebook = Notebook(workers, document.cells, files, key.limits, budget, given)
    with closing(Session(replace(notebook, cells=key.solution, files=key.files))) as reference:
        retries = Retries(notebook, reference, key)
        faults = retries.run()
    return Runs(retries.verdicts, faults[:MOST_FAULTS], budget.used_up, notebook.lost)


def judge_answers(runs: Runs, document: Document, key: AnswerKey) -> Marks:
    """Give each answer its best result, and flag those that a person should look at."""
    marks = Marks(faults=runs.faults, cut_short=runs.cut_short, lost=runs.lost)
    for question in map(document.variant, key.questions):
        name, verdicts = question.name, runs.verdicts[question.name]
        best = best_of(verdicts)
        result = or_clicked(explained(best), question, document.choices)
        if (stand_ins := best.run.session.stand_ins) and result.status != "blank":
            marks.stand_ins[name] = sorted(stand_ins)
        if cause := reason_to_flag(question, result, verdicts, document, key, marks.results):
            marks.flags[name] = cause
        if result.status not in ("blank", "written"):
            marks.code[name] = _cut(_code(best, document), LONGEST_CODE)
            marks.values[name] = _cut(_value(question, best, document), LONGEST_VALUE)
        marks.results.append(result)
    return marks


def autograde(document: Document, key: AnswerKey, workers: FreshWorkers) -> Marks:
    """Run a notebook and judge its answers."""
    return judge_answers(run_notebook(document, key, workers), document, key)


def _cut(text: str, length: int) -> str:
    return text[:length].encode(errors="replace").decode() + (" …" if len(text) > length else "")


def _code(verdict: Verdict, document: Document) -> str:
    """Return the statements that an answer depends on, from the cells that set the answer."""
    statements, lines = verdict.run.statements, []
    own = [statements[i] for i in verdict.rests_on if verdict.result.name in statements[i].writes]
    for index in sorted(i for i in verdict.rests_on if statements[i].cell in {s.cell for s in own}):
        this = statements[index]
        ends = (s.line - 1 for s in statements[index + 1 : index + 2] if s.cell == this.cell)
        lines += document.cells[str(this.cell)].split("\n")[this.line - 1 : next(ends, None)]
    return "\n".join(lines).strip()


def _value(question: Question, verdict: Verdict, document: Document) -> str:
    """Return a variable's value or a quiz's letters, as text."""
    values = [outcome.value for outcome in verdict.outcomes if outcome.kind == "value"]
    if question.kind == "quiz":
        clicked = document.choices.get(question.name, "")
        return letters(values[0] if values else clicked, question.several)
    return show(values[0]) if values and question.kind == "value" and not question.probe else ""
