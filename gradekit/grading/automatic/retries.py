"""Try a failing answer again with correct earlier answers, so that one mistake costs once."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from gradekit.grading.key.answer_key import AnswerKey
from gradekit.grading.running.key_writer import pickled
from gradekit.grading.running.notebook_run import NotebookRun, Verdict, explained
from gradekit.grading.running.session import Fault, Notebook, RightValue, Session
from gradekit.sheets.dependencies import behind
from gradekit.sheets.questions import Question
from gradekit.sheets.run_cases import builds_on


def best_of(verdicts: Sequence[Verdict]) -> Verdict:
    """Return the highest score. Of equal ones, prefer a recognised mistake, and then the latest."""
    return max(reversed(verdicts), key=lambda one: (one.result.score, bool(one.result.mistake)))


class Retries:
    """Tries each answer as it is, then with correct earlier answers, and then with more time."""

    def __init__(self, notebook: Notebook, reference: Session, key: AnswerKey) -> None:
        self._notebook, self._reference, self._key = notebook, reference, key
        self._questions = {question.name: question for question in key.questions}
        self._stopped_before: dict[Any, Fault] = {}
        self._ahead: dict[tuple[str, ...], Verdict] = {}  # by the answer's and its stand-ins' names
        self.verdicts: dict[str, list[Verdict]] = defaultdict(list)

    def run(self) -> list[str]:
        """Fill `verdicts`, and return the faults in the notebook as it is."""
        questions = self._key.questions
        first = self._try(questions, {}, skip_after_hangs=True)
        for question in questions:
            if not self._settled(question.name):
                self._with_stand_ins(question, first)
            if not self._settled(question.name) and question.name not in first.verdicts:
                self._try([question], {})
        hurried = defaultdict(list)
        for question in questions:
            if not self._settled(question.name) and self.best(question.name).may_need_more_time:
                hurried[(*self.best(question.name).run.session.stand_ins,)].append(question)
        for names, group in hurried.items():
            again = self._try(group, self._stand_ins(names), thorough=True)
            first = first if names else again
        return [*first.faults().values()]

    def best(self, name: str) -> Verdict:
        return best_of(self.verdicts[name])

    def _settled(self, name: str) -> bool:
        return any(verdict.result.is_done for verdict in self.verdicts[name])

    def _with_stand_ins(self, question: Question, first: NotebookRun) -> None:
        """Try an answer again, with correct versions of the wrong answers that it may use."""
        uses = first.uses(question.name)
        if linked := self._wrong_before(question, uses):
            self._replace_linked(question, linked, first)
        # The answer may also depend on a wrong function in a way that no name shows, as by a file.
        wrong = self._wrong_before(question, self._key.points)
        possible = [name for name in wrong if name in linked or self._is_function(name)]
        best = self.best(question.name) if self.verdicts[question.name] else None
        if best and explained(best).status == "failed" and possible != linked and uses:
            self._try([question], self._stand_ins(possible))
            if self.verdicts[question.name][-1].result.score <= best.result.score:
                self.verdicts[question.name].pop()

    def _wrong_before(self, question: Question, among: Collection[str]) -> list[str]:
        """Return the earlier answers `among` these that do not pass, and that can be replaced."""
        earlier = builds_on(question.name, self._key.questions, among)
        return [name for name in earlier if not self._settled(name) and self._can_replace(name)]

    def _replace_linked(self, question: Question, linked: list[str], first: NotebookRun) -> None:
        """Try with stand-ins for `linked`, and then with ones that return the student's types."""
        if (question.name, *linked) not in self._ahead:
            self._run_ahead(question, linked, first)
        self.verdicts[question.name].append(self._ahead[question.name, *linked])
        samples = {name: self._sample(name) for name in linked if self._is_function(name)}
        latest = self.verdicts[question.name][-1].result
        if not (latest.is_done or latest.mistake) and any(samples.values()):
            self._try([question], self._stand_ins(linked) | samples)

    def _run_ahead(self, question: Question, linked: list[str], first: NotebookRun) -> None:
        """Judge in one run this answer and the later ones that may need the same stand-ins."""
        group, questions = {question.name: question}, self._key.questions
        for later in questions[[*self._questions].index(question.name) + 1 :]:
            wrong = self._wrong_before(later, first.uses(later.name) - group.keys())
            if wrong == linked and not self._settled(later.name):
                group[later.name] = later
        run = self._start(self._stand_ins(linked))
        for name, verdict in run.run([*group.values()], skip_after_hangs=True).items():
            self._ahead[name, *linked] = verdict

    def _is_function(self, name: str) -> bool:
        return self._questions[name].kind == "code"

    def _can_replace(self, name: str) -> bool:
        return self._is_function(name) or self._questions[name].is_drawn or name in self._key.values

    def _stand_ins(self, names: Iterable[str]) -> dict[str, Any]:
        return {
            name: None if self._is_function(name) else self._right_value(name) for name in names
        }

    def _right_value(self, name: str) -> RightValue:
        question, verdict = self._questions[name], self.verdicts[name][0]
        value = pickled(question.cases[0].expected) if question.is_drawn else self._key.values[name]
        making = (i for i in verdict.rests_on if name in verdict.run.statements[i].writes)
        return RightValue(value, max(making, default=0))

    def _sample(self, name: str) -> list[Any] | None:
        """Return the arguments for which the student's function gave its longest result."""
        pairs = zip(self._questions[name].cases, self.verdicts[name][0].outcomes, strict=True)
        ended = [(case, got) for case, got in pairs if got.kind in ("value", "error")]
        return max(ended, key=lambda pair: len(str(pair[1].value)))[0].args if ended else None

    def _try(
        self,
        questions: list[Question],
        stand_ins: dict[str, Any],
        thorough: bool = False,
        skip_after_hangs: bool = False,
    ) -> NotebookRun:
        run = self._start(stand_ins, thorough)
        practice = None if stand_ins else self._key.practice
        for name, verdict in run.run(questions, practice, skip_after_hangs).items():
            self.verdicts[name].append(verdict)
        return run

    def _start(self, stand_ins: dict[str, Any], thorough: bool = False) -> NotebookRun:
        reference = self._solution() if any(map(self._is_function, stand_ins)) else None
        session = Session(self._notebook, stand_ins, reference)
        return NotebookRun(session, self._stopped_before, thorough)

    def _solution(self) -> Session:
        """Return a session in which the solution's functions are defined. Start it if needed."""
        if not self._reference.statements:
            functions = [one.name for one in self._key.questions if one.kind == "code"]
            for index in sorted(behind(functions, self._reference.read())[0]):
                self._reference.run(index, patient=True)
        return self._reference
