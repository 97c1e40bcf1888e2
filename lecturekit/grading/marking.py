"""Mark one notebook, so that each fault costs only the question that has it."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from lecturekit.grading.doubts import doubt
from lecturekit.grading.exam import Exam
from lecturekit.grading.limits import Allowance
from lecturekit.grading.results.grades import Marks
from lecturekit.grading.running.declared import pickled
from lecturekit.grading.running.session import Fault, Notebook, RightValue, Session
from lecturekit.grading.running.trials import Trial, Verdict, explained
from lecturekit.grading.running.worker import entry
from lecturekit.grading.sandbox import confining
from lecturekit.grading.sandbox.starting import ConfinedWorkers, FreshWorkers, PowerlessWorkers
from lecturekit.grading.submissions.documents import Document
from lecturekit.sheets.choices import or_clicked
from lecturekit.sheets.dependencies import behind
from lecturekit.sheets.inputs import show
from lecturekit.sheets.judging import letters
from lecturekit.sheets.questions import Question
from lecturekit.sheets.trying import builds_on

MOST_FAULTS = 20  # that are reported
LONGEST_CODE, LONGEST_VALUE = 10_000, 300  # characters of an answer that are shown


def workers_for(exam: Exam, confined: bool, hidden: list[Path], chance: int = 0) -> FreshWorkers:
    """Start workers for a sheet. A `chance` above 0 is for the control's single notebook."""
    if not confined or confining.obstacle():  # only Gradescope goes on in spite of an obstacle
        kind = PowerlessWorkers if confined else FreshWorkers
        return kind(entry(exam.blank, exam.questions), exam.limits.memory, chance=chance)
    start = entry(exam.blank, exam.questions, [] if chance else ["from lecturekit import *"])
    secret = [*hidden, exam.path, exam.path.parent]
    return ConfinedWorkers(start, exam.limits.memory, secret, chance)


def mark(document: Document, exam: Exam, workers: FreshWorkers) -> Marks:
    exam = replace(exam, questions=[*map(document.variant, exam.questions)])
    budget, files = Allowance(exam.limits.submission), exam.files | document.files
    given = {question.name: question.numbers for question in exam.questions if question.is_drawn}
    notebook = Notebook(workers, document.cells, files, exam.limits, budget, given)
    with closing(Session(replace(notebook, cells=exam.solution, files=exam.files))) as reference:
        trials = _Trials(notebook, reference, exam)
        faults = trials.run()
    marks = Marks(faults=faults[:MOST_FAULTS], cut_short=budget.used_up, lost=notebook.lost)
    for question in exam.questions:
        name, verdicts = question.name, trials.verdicts[question.name]
        best = trials.best(name)
        result = or_clicked(explained(best), question, document.choices)
        if (stand_ins := best.trial.session.stand_ins) and result.status != "blank":
            marks.stand_ins[name] = sorted(stand_ins)
        if cause := doubt(question, result, verdicts, document, exam, marks.results):
            marks.doubts[name] = cause
        if result.status not in ("blank", "written"):
            marks.code[name] = _cut(_code(best, document), LONGEST_CODE)
            marks.values[name] = _cut(_value(question, best, document), LONGEST_VALUE)
        marks.results.append(result)
    return marks


def _cut(text: str, length: int) -> str:
    return text[:length].encode(errors="replace").decode() + " …" * (len(text) > length)


def _code(verdict: Verdict, document: Document) -> str:
    """The statements behind an answer, from the cells in which it is made."""
    statements, lines = verdict.trial.statements, []
    own = [statements[i] for i in verdict.rests_on if verdict.result.name in statements[i].writes]
    for index in sorted(i for i in verdict.rests_on if statements[i].cell in {s.cell for s in own}):
        this = statements[index]
        ends = (s.line - 1 for s in statements[index + 1 : index + 2] if s.cell == this.cell)
        lines += document.cells[str(this.cell)].split("\n")[this.line - 1 : next(ends, None)]
    return "\n".join(lines).strip()


def _value(question: Question, verdict: Verdict, document: Document) -> str:
    """A variable's value, or a quiz's letters."""
    values = [outcome.value for outcome in verdict.outcomes if outcome.kind == "value"]
    if question.kind == "quiz":
        clicked = document.choices.get(question.name, "")
        return letters(values[0] if values else clicked, question.several)
    return show(values[0]) if values and question.kind == "value" and not question.probe else ""


class _Trials:
    """Try each answer as it is, then with correct earlier answers, then with more patience."""

    def __init__(self, notebook: Notebook, reference: Session, exam: Exam) -> None:
        self._notebook, self._reference, self._exam = notebook, reference, exam
        self._questions = {question.name: question for question in exam.questions}
        self._hopeless: dict[Any, Fault] = {}
        self.verdicts: dict[str, list[Verdict]] = defaultdict(list)

    def run(self) -> list[str]:
        """Fill `verdicts`, and return the faults in the notebook as it is."""
        questions = self._exam.questions
        first = self._try(questions, {}, skip_after_hangs=True)
        for question in questions:
            if not self._settled(question):
                self._with_stand_ins(question, first)
            if not self._settled(question) and question.name not in first.verdicts:
                self._try([question], {})
        riddles = defaultdict(list)
        for question in questions:
            if not self._settled(question) and self.best(question.name).deserves_patience:
                riddles[(*self.best(question.name).trial.session.stand_ins,)].append(question)
        for names, group in riddles.items():
            again = self._try(group, self._stand_ins(names), thorough=True)
            first = first if names else again
        return [*first.faults().values()]

    def best(self, name: str) -> Verdict:
        """Of equal scores, the later is the fairer. A recognised mistake says the most."""
        results = reversed(self.verdicts[name])
        return max(results, key=lambda one: (one.result.score, bool(one.result.mistake)))

    def _settled(self, question: Question) -> bool:
        return any(verdict.result.is_done for verdict in self.verdicts[question.name])

    def _with_stand_ins(self, question: Question, first: Trial) -> None:
        """A link to a wrong function may also be one that no name shows, as through a file."""
        own, questions = first.verdicts.get(question.name), self._exam.questions
        uses = own.uses if own else first.skipped[question.name]
        earlier = builds_on(question.name, questions, self._exam.points)
        wrong = [name for name in earlier if not self.best(name).passed and self._can_replace(name)]
        if linked := [name for name in wrong if name in uses]:
            self._try([question], self._stand_ins(linked))
            samples = {name: self._sample(name) for name in linked if self._is_function(name)}
            latest = self.verdicts[question.name][-1].result
            if not (latest.is_done or latest.mistake) and any(samples.values()):
                self._try([question], self._stand_ins(linked) | samples)
        suspects = [name for name in wrong if name in linked or self._is_function(name)]
        best = self.best(question.name) if self.verdicts[question.name] else None
        if best and explained(best).status == "failed" and suspects != linked and uses:
            self._try([question], self._stand_ins(suspects))
            if self.verdicts[question.name][-1].result.score <= best.result.score:
                self.verdicts[question.name].pop()

    def _is_function(self, name: str) -> bool:
        return self._questions[name].kind == "code"

    def _can_replace(self, name: str) -> bool:
        return (
            self._is_function(name) or self._questions[name].is_drawn or name in self._exam.values
        )

    def _stand_ins(self, names: Iterable[str]) -> dict[str, Any]:
        return {
            name: None if self._is_function(name) else self._right_value(name) for name in names
        }

    def _right_value(self, name: str) -> RightValue:
        question, verdict = self._questions[name], self.verdicts[name][0]
        value = (
            pickled(question.cases[0].expected) if question.is_drawn else self._exam.values[name]
        )
        making = (i for i in verdict.rests_on if name in verdict.trial.statements[i].writes)
        return RightValue(value, max(making, default=0))

    def _sample(self, name: str) -> list[Any] | None:
        """The arguments for which the student's function gives its richest result."""
        pairs = zip(self._questions[name].cases, self.verdicts[name][0].outcomes, strict=True)
        ended = [(case, got) for case, got in pairs if got.kind in ("value", "error")]
        return max(ended, key=lambda pair: len(str(pair[1].value)))[0].args if ended else None

    def _try(
        self,
        questions: list[Question],
        stand_ins: dict[str, Any],
        thorough: bool = False,
        skip_after_hangs: bool = False,
    ) -> Trial:
        reference = self._solution() if any(map(self._is_function, stand_ins)) else None
        session = Session(self._notebook, stand_ins, reference)
        trial = Trial(session, self._hopeless, thorough)
        practice = None if stand_ins else self._exam.practice
        for name, verdict in trial.run(questions, practice, skip_after_hangs).items():
            self.verdicts[name].append(verdict)
        return trial

    def _solution(self) -> Session:
        """A session in which the solution's functions are defined. It starts when first asked."""
        if not self._reference.statements:
            functions = [one.name for one in self._exam.questions if one.kind == "code"]
            for index in sorted(behind(functions, self._reference.read())[0]):
                self._reference.run(index, patient=True)
        return self._reference
