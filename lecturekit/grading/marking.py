"""Mark one notebook, so that each fault costs only the question that has it."""

from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from lecturekit.grading.exam import Exam
from lecturekit.grading.limits import Allowance
from lecturekit.grading.results.grades import Marks
from lecturekit.grading.running.notebook_run import Run
from lecturekit.grading.running.worker import entry
from lecturekit.grading.sandbox.starting import ConfinedWorkers, FreshWorkers
from lecturekit.grading.submissions.documents import Document
from lecturekit.sheets.choices import or_clicked
from lecturekit.sheets.dependencies import behind
from lecturekit.sheets.judging import Result, judge
from lecturekit.sheets.questions import Question
from lecturekit.sheets.trying import builds_on

MOST_FAULTS = 20  # that are reported


def workers_for(exam: Exam, confined: bool, hidden: list[Path]) -> FreshWorkers:
    start = entry(exam.blank, exam.questions)
    if not confined:
        return FreshWorkers(start, exam.files)
    return ConfinedWorkers(start, exam.files, [*hidden, exam.path, exam.path.parent])


def mark(document: Document, exam: Exam, workers: FreshWorkers) -> Marks:
    with ExitStack() as stack:
        return _Marker(document, exam, workers, stack).marks()


def faults_of(run: Run) -> dict[int, str]:
    """What went wrong outside the answers, in words. A blank that was called is no fault."""
    return {
        index: f"Cell {s.cell}, line {s.line}{f' (`{s.text}`)' if s.text else ''} {fault}"
        for index, fault in sorted(run.faults.items())
        if (s := run.statements[index]) and not fault.startswith("raised NotImplementedError")
    }


class _Marker:
    def __init__(
        self, document: Document, exam: Exam, workers: FreshWorkers, stack: ExitStack
    ) -> None:
        self._document, self._exam, self._workers = document, exam, workers
        self._budget = Allowance(exam.limits.submission)
        self._common = exam.points, exam.limits, self._budget
        self._first = stack.enter_context(closing(Run(workers, document.cells, *self._common)))
        functions = [question.name for question in exam.questions if question.kind == "code"]
        reference = Run(workers, exam.solution, functions, exam.limits, self._budget, functions)
        reference.spare.spent = float("inf")  # of the solution, only its functions are needed
        self._reference = stack.enter_context(closing(reference))  # starts when first asked
        self._marks = Marks()
        self._wrong: set[str] = set()  # coding questions so far that did not pass
        self._hung: set[str] = set()  # questions that hit a limit
        self._hopeless: dict[frozenset[str], set[int]] = {}  # statements that patience did not help

    def marks(self) -> Marks:
        for question in self._exam.questions:
            result = self._explained(self._best_result(question))
            self._marks.results.append(result)
            if question.kind == "code" and result.status != "passed":
                self._wrong.add(question.name)
        self._marks.faults = [*faults_of(self._first).values()][:MOST_FAULTS]
        self._marks.cut_short = self._budget.used_up
        return self._marks

    def _best_result(self, question: Question) -> Result:
        """Try the answer as it is, with correct earlier answers, and with more time."""
        used = self._first.names_used(question.name) if self._wrong else []
        wrong = frozenset(
            self._wrong.intersection(builds_on(question.name, self._exam.questions, used))
        )
        hung = self._hung & wrong
        tries = []
        if not hung:  # or else it would only hang in the same place
            tries.append((self._judge(self._first, question), frozenset[str]()))
        steps, _ = behind([question.name], self._first.statements)
        if wrong and not _any_passed(tries):
            tries.append((self._again(question, wrong), wrong))
        if hung and not _any_passed(tries):
            tries.insert(0, (self._judge(self._first, question), frozenset()))
        if steps & self._first.stopped and not hung and not _any_passed(tries):
            tries.insert(1, (self._again(question, frozenset()), frozenset()))
        result, stand_ins = max(reversed(tries), key=lambda attempt: attempt[0].score)
        if stand_ins and result.status != "blank":
            self._marks.stand_ins[question.name] = sorted(stand_ins)
        return result

    def _again(self, question: Question, stand_ins: frozenset[str]) -> Result:
        """Run the notebook anew, with patience for the statements behind this answer."""
        name, reference = question.name, self._reference if stand_ins else None
        run = Run(self._workers, self._document.cells, *self._common, [name], stand_ins, reference)
        steps, _ = behind([name], self._first.statements)
        hopeless = self._hopeless.setdefault(stand_ins, set())
        run.stopped = (self._first.stopped - steps) | hopeless
        run.spare.spent = self._first.spare.spent if self._first.spare.used_up else 0
        with closing(run):
            result = self._judge(run, question)
        hopeless |= run.stopped & steps
        if not stand_ins and result.status == "passed":
            for index in steps - run.stopped:  # it was only slow
                self._first.faults.pop(index, None)
        return result

    def _judge(self, run: Run, question: Question) -> Result:
        outcomes = run.outcomes(question)
        if any(outcome.kind == "limit" for outcome in outcomes):
            self._hung.add(question.name)
        return or_clicked(judge(question, outcomes), question, self._document.choices)

    def _explained(self, result: Result) -> Result:
        """An answer that is missing because its statement failed was not left blank."""
        if result.status != "blank":
            return result
        steps, _ = behind([result.name], self._first.statements)
        faults = {i: text for i, text in faults_of(self._first).items() if i in steps}
        own = [
            text for i, text in faults.items() if result.name in self._first.statements[i].writes
        ]
        if not own:
            return replace(result, message="Not answered.")
        cause = own[-1] if "NameError" not in own[-1] else next(iter(faults.values()))
        return replace(result, status="failed", message=f"This answer was never set. {cause}")


def _any_passed(tries: list[tuple[Result, frozenset[str]]]) -> bool:
    return any(result.status == "passed" for result, _ in tries)
