"""Run a notebook from top to bottom, and judge each answer at its check and at the end."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from gradekit.grading.limits import Allowance
from gradekit.grading.running.session import Fault, Session
from gradekit.grading.running.statements import Statement
from gradekit.sheets.call_answer import Outcome
from gradekit.sheets.dependencies import behind
from gradekit.sheets.judging import Result, is_right, judge, missing_quotes
from gradekit.sheets.questions import Question
from gradekit.sheets.recording import SUMMARY
from gradekit.sheets.run_cases import builds_on

VERSIONS = 10  # of an answer, whose statements get patience at once


@dataclass
class Verdict:
    """An answer's best result in one run of the notebook, and what is known of the reasons."""

    result: Result
    outcomes: list[Outcome]
    run: "NotebookRun"
    rests_on: set[int]  # the positions of the statements behind it
    uses: set[str] = field(default_factory=set)  # the names that it builds on, unless it passes
    passes_practice: bool = False
    advice: str = ""  # on an answer that was typed, but never set
    changed_later: tuple[Statement, list[Outcome]] | None = None  # by what, and how it ends up

    @property
    def passed(self) -> bool:
        return self.result.is_done

    @property
    def hung(self) -> bool:
        return any(outcome.kind == "limit" for outcome in self.outcomes)

    @property
    def may_need_more_time(self) -> bool:
        """Whether the answer fails, and some statement was stopped or skipped to save time."""
        return explained(self).status == "failed" and bool(self.uses) and self.run.hurried


class NotebookRun:
    """One run of a notebook. A statement gets a long time limit only if an answer may need it.

    In a `thorough` run, every statement gets the long limit. `stopped_before` is shared between the
    runs of one notebook, so that a statement that hangs is waited for only once.
    """

    def __init__(
        self, session: Session, stopped_before: dict[Any, Fault], thorough: bool = False
    ) -> None:
        self.session, self._stopped_before, self._thorough = session, stopped_before, thorough
        self.verdicts: dict[str, Verdict] = {}
        self._skipped: dict[str, set[str]] = {}  # what each answer without a verdict uses
        self.hurried = False
        self._latest: dict[str, tuple[int, Verdict]] = {}  # with the position at which it was made
        self._counted: dict[str, dict[str, Verdict]] = {}  # by moment
        self._at_check: dict[str, int] = {}  # the position of each answer's latest check
        self._set_at: dict[str, int] = {}  # and of the statement that first set it
        self._spare = Allowance(session.notebook.limits.call)  # for all that no answer needs
        self.statements = session.read()

    def run(
        self,
        questions: Sequence[Question],
        practice: Mapping[str, Question] | None = None,
        skip_after_hangs: bool = False,
    ) -> dict[str, Verdict]:
        """Run the notebook, and return each answer's verdict.

        With `skip_after_hangs`, an answer gets no verdict if it uses an answer that did not finish.
        """
        self._questions, self._practice, self._skips = questions, practice or {}, skip_after_hangs
        self._needs = {one.name: _needs(one.name, self.statements) for one in questions}
        made = {one.name: _made(one, self.statements) for one in questions}
        with closing(self.session):
            for index in range(len(self.statements)):
                self._run(index)
                checked = self.session.checked.get(index, set())
                for question in questions:
                    if question.name in checked:
                        self._look(question, index + 1, "check")
                    elif SUMMARY in checked:
                        self._look(question, index + 1, "summary")
                    elif index == made[question.name] and question.name not in self._at_check:
                        self._look(question, index + 1, "made")
            for index in self._above_what_they_need():
                self._run(index)
            for question in questions:
                self._look(question, len(self.statements), "end")
        return self.verdicts

    def uses(self, name: str) -> set[str]:
        """Return the names that an answer builds on, unless it passes."""
        return self.verdicts[name].uses if name in self.verdicts else self._skipped[name]

    def faults(self) -> dict[int, str]:
        """Describe each statement that failed, unless it only called an unanswered function."""
        return {
            index: f"{self.statements[index]} {fault.text}"
            for index, fault in sorted(self.session.faults.items())
            if not fault.text.startswith("raised NotImplementedError")
        }

    def _run(self, index: int) -> None:
        statement, session, needs = self.statements[index], self.session, self._needs
        needed = any(index in steps for steps, _ in needs.values())
        would_hang = bool(statement.reads & self._hung())  # in the same place as before
        patient = (self._may_matter(index) or self._thorough) and not would_hang
        key = index, patient, frozenset(statement.reads & session.stand_ins.keys())
        if self._jupyter_would_not_replace(index):
            session.faults[index] = Fault(
                "is left out: an error in its cell stops it", foreign=True
            )
        elif key in self._stopped_before:
            session.faults[index] = self._stopped_before[key]
        elif patient or needed or not self._spare.used_up:
            # After the last answer, `sheet.ready` guards only figures, which take long.
            ready = any(index <= max(steps, default=-1) for steps, _ in needs.values())
            spent = session.run(index, patient, ready)
            self._spare.spent += 0 if patient or needed else spent
        else:
            self.hurried = True
        if (fault := session.faults.get(index)) and fault.stopped:
            self._stopped_before[key] = fault
            self.hurried |= not patient and not would_hang
        elif not fault and not statement.blank:
            self._set_at |= dict.fromkeys(
                statement.binds & needs.keys() - self._set_at.keys(), index
            )

    def _may_matter(self, index: int) -> bool:
        """Return whether a statement can affect an answer that has not passed yet."""
        passed = {name for name, verdict in self.verdicts.items() if verdict.passed}
        wanted = (needs for name, needs in self._needs.items() if name not in passed)
        return any(index in steps or self.statements[index].reads & held for steps, held in wanted)

    def _jupyter_would_not_replace(self, index: int) -> bool:
        """Return whether a statement would replace an answer, though Jupyter never reaches it.

        Unlike Jupyter, the grader runs the rest of a cell after an error. That must never cost
        points.
        """
        statement, faults = self.statements[index], self.session.faults
        if not (earlier := [self._set_at[name] for name in statement.binds & self._set_at.keys()]):
            return False
        cell = [i for i, other in enumerate(self.statements) if other.cell == statement.cell]
        ends = [i for i in cell if i < index and i in faults and not faults[i].foreign]
        if any(self.statements[i].invalid for i in cell):
            ends = cell
        return bool(ends) and min(earlier) < ends[0] and not statement.invalid

    def _hung(self) -> set[str]:
        return {name for name, verdict in self.verdicts.items() if verdict.hung}

    def _above_what_they_need(self) -> Iterator[int]:
        """Yield the statements to run again, since a name that they need may be defined below."""
        faults = self.session.faults
        for index in sorted(i for i in faults if faults[i].text.startswith("raised NameError")):
            writes = self.statements[index].writes
            later = (s for i, s in enumerate(self.statements) if i > index and i not in faults)
            if writes and not any(writes & other.writes for other in later):
                yield index

    def _look(self, question: Question, position: int, moment: str) -> None:
        """Judge an answer if anything can have changed it, and keep the best that counts."""
        name = question.name
        rests_on = behind([name], self.statements[:position])[0]
        since, verdict = self._latest.get(name, (0, None))
        news = [self.statements[i] for i in sorted(rests_on) if i >= since]
        # A failure may have a cause that no name shows, so it is tried again.
        again = moment == "end" or (moment == "check" and position > since + 1)
        if not verdict or news or (again and not (verdict.passed or verdict.hung)):
            if self._skips and (hung := self._hung()):
                uses = self.session.names_used(name, position)
                if hung.intersection(builds_on(name, self._questions, uses)):
                    self._skipped[name] = uses
                    return
            verdict = self._judge(question, position, rests_on)
        self._latest[name] = position, verdict
        self._keep_best(name, moment, news)

    def _keep_best(self, name: str, moment: str, news: list[Statement]) -> None:
        """Count an answer's latest verdict at this moment. `news` may have changed the answer."""
        position, verdict = self._latest[name]
        counted = self._counted.setdefault(name, {})
        if moment == "check":  # of several versions, the last that was checked counts
            versions = self.statements[self._at_check.get(name, 0) : position]
            if name not in self._at_check or any(name in one.writes for one in versions):
                counted.clear()
            self._at_check[name], moment = position, "again" if counted else moment
        counted[moment] = verdict
        best = max(
            counted.values(), key=lambda one: (one.result.score, one.result.status != "blank")
        )
        if best.result.score > verdict.result.score and news:
            best.changed_later = (
                next((one for one in news if name in one.binds), news[0]),
                verdict.outcomes,
            )
        self.verdicts[name] = best

    def _judge(self, question: Question, position: int, rests_on: set[int]) -> Verdict:
        outcomes, practice = self.session.outcomes(question), self._practice.get(question.name)
        verdict = Verdict(judge(question, outcomes), outcomes, self, rests_on)
        if not verdict.passed:
            verdict.uses = self.session.names_used(question.name, position)
        if verdict.result.status == "blank":
            verdict.advice = missing_quotes(question, [*self.session.notebook.cells.values()], {})
        answers = any(outcome.kind in ("value", "error") for outcome in outcomes)
        if practice and verdict.result.status == "failed" and answers:
            alone = (replace(practice, cases=[case]) for case in practice.cases)
            verdict.passes_practice = all(
                is_right(one, one.cases[0], *self.session.outcomes(one)) for one in alone
            )
        return verdict


def explained(verdict: Verdict) -> Result:
    """Return the result, with a note if another statement broke or replaced the answer."""
    result, run = verdict.result, verdict.run
    if verdict.changed_later:
        note = (
            f"{verdict.changed_later[0]} changes `{result.name}` later. It was graded before that."
        )
        return replace(result, message=f"{result.message}\n{note}".strip())
    faults = {i: text for i, text in run.faults().items() if i in verdict.rests_on}
    own = [text for i, text in faults.items() if result.name in run.statements[i].writes]
    if result.status != "blank" or not own:
        return result
    cause = own[-1] if "NameError" not in own[-1] else next(iter(faults.values()))
    message = f"This answer was never set. {cause}\n{verdict.advice}".strip()
    return replace(result, status="failed", message=message)


def _made(question: Question, steps: list[Statement]) -> int | None:
    """Return the position of the statement that finishes an answer, in case it has no check."""
    writing = [i for i, step in enumerate(steps) if question.name in step.writes]
    defining = [i for i in writing if steps[i].defines and question.kind == "code"]
    return max(defining or writing, default=None)


def _needs(name: str, steps: list[Statement]) -> tuple[set[int], set[str]]:
    """Return the positions of the statements that an answer depends on, and their variables.

    Any other statement that reads one of those variables may change it in place.
    """
    versions = [i + 1 for i, step in enumerate(steps) if name in step.writes][-VERSIONS:]
    positions = {i for end in [*versions, len(steps)] for i in behind([name], steps[:end])[0]}
    variables = (steps[i].writes for i in positions if not (steps[i].defines or steps[i].imports))
    return positions, set().union(*variables)
