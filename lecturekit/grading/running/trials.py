"""Run a notebook from top to bottom, and judge each answer at its check and at the end."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from lecturekit.grading.limits import Allowance
from lecturekit.grading.running.session import Fault, Session
from lecturekit.grading.running.statements import Statement
from lecturekit.sheets.attempts import Outcome
from lecturekit.sheets.dependencies import ANYTHING, SUMMARY, behind
from lecturekit.sheets.judging import Result, is_right, judge
from lecturekit.sheets.questions import Question
from lecturekit.sheets.trying import builds_on


@dataclass
class Verdict:
    """An answer's best result in one trial, and what is known of the reasons."""

    result: Result
    outcomes: list[Outcome]
    trial: "Trial"
    rests_on: set[int]  # the positions of the statements behind it
    uses: set[str] = field(default_factory=set)  # the names that it builds on, unless it passes
    passes_practice: bool = False
    spoilt: tuple[Statement, list[Outcome]] | None = None  # by what, and how it ends up

    @property
    def passed(self) -> bool:
        return self.result.is_done

    @property
    def hung(self) -> bool:
        return any(outcome.kind == "limit" for outcome in self.outcomes)

    @property
    def deserves_patience(self) -> bool:
        """Its failure is a riddle, and a statement that it did not seem to need was hurried."""
        unexplained = explained(self).status == "failed" and not self.result.mistake
        return unexplained and bool(self.uses) and self.trial.hurried


class Trial:
    """Statements that an answer may need get a long time limit, and the others a glance.

    A `thorough` trial is patient with all. `hopeless` remembers, from trial to trial, the
    statements that were stopped: by position, patience and the stand-ins that they read.
    """

    def __init__(
        self, session: Session, hopeless: dict[Any, Fault], thorough: bool = False
    ) -> None:
        self.session, self._hopeless, self._thorough = session, hopeless, thorough
        self.verdicts: dict[str, Verdict] = {}
        self.skipped: dict[str, set[str]] = {}  # what each answer without a verdict uses
        self.hurried = False
        self._spare = Allowance(session.notebook.limits.call)  # for all that no answer needs
        self.statements = session.read()

    def run(
        self,
        questions: Sequence[Question],
        practice: Mapping[str, Question] | None = None,
        skip_after_hangs: bool = False,
    ) -> dict[str, Verdict]:
        """With `skip_after_hangs`, an answer that builds on one that hung gets no verdict."""
        end, latest = len(self.statements), dict[str, int]()
        plans = {question.name: _plan(question, self.statements) for question in questions}
        needs = {name: _needs(plan, self.statements) for name, plan in plans.items()}
        with closing(self.session):
            for position in range(end + 1):
                for index in self._above_what_they_need() if position == end else ():
                    self._run(index, needs)
                for question in (q for q in questions if position in plans[q.name]):
                    name, rests_on = question.name, plans[question.name][position][0]
                    news = sorted(i for i in rests_on if i >= latest.get(name, 0))
                    best = self.verdicts.get(name)
                    if best and not news and (best.passed or best.hung or position < end):
                        continue
                    if skip_after_hangs and (hung := self._hung()):
                        uses = self.session.names_used(name, position)
                        if hung.intersection(builds_on(name, questions, uses)):
                            self.skipped[name] = uses
                            continue
                    latest[name] = position
                    verdict = self._judge(question, position, rests_on, (practice or {}).get(name))
                    self._keep_the_best(verdict, [self.statements[i] for i in news])
                if position < end:
                    self._run(position, needs)
        return self.verdicts

    def faults(self) -> dict[int, str]:
        """What went wrong outside the answers, in words. A blank that was called is no fault."""
        return {
            index: f"{self.statements[index]} {fault.text}"
            for index, fault in sorted(self.session.faults.items())
            if not fault.text.startswith("raised NotImplementedError")
        }

    def _run(self, index: int, needs: Mapping[str, tuple[set[int], set[str]]]) -> None:
        statement, session = self.statements[index], self.session
        passed = {name for name, verdict in self.verdicts.items() if verdict.passed}
        needed = any(index in steps for steps, _ in needs.values())
        wanted = [(steps, held) for name, (steps, held) in needs.items() if name not in passed]
        may_matter = any(index in steps or statement.reads & held for steps, held in wanted)
        doomed = bool(statement.reads & self._hung())  # it would only hang in the same place
        patient = (may_matter or self._thorough) and not doomed
        key = index, patient, frozenset(statement.reads & session.stand_ins.keys())
        if key in self._hopeless:
            session.faults[index] = self._hopeless[key]
        elif patient or needed or not self._spare.used_up:
            spent = session.run(index, patient, ready=needed)
            self._spare.spent += 0 if patient or needed else spent
        else:
            self.hurried = True
        if (fault := session.faults.get(index)) and fault.stopped:
            self._hopeless[key] = fault
            self.hurried |= not patient and not doomed

    def _hung(self) -> set[str]:
        return {name for name, verdict in self.verdicts.items() if verdict.hung}

    def _above_what_they_need(self) -> Iterator[int]:
        """Statements that lacked a name, and whose work no later one has done."""
        faults = self.session.faults
        for index in sorted(i for i in faults if faults[i].text.startswith("raised NameError")):
            writes = self.statements[index].writes
            later = (s for i, s in enumerate(self.statements) if i > index and i not in faults)
            if writes and not any(writes & other.writes for other in later):
                yield index

    def _judge(
        self, question: Question, position: int, rests_on: set[int], practice: Question | None
    ) -> Verdict:
        outcomes = self.session.outcomes(question)
        verdict = Verdict(judge(question, outcomes), outcomes, self, rests_on)
        if not verdict.passed:
            verdict.uses = self.session.names_used(question.name, position)
        answers = any(outcome.kind in ("value", "error") for outcome in outcomes)
        if practice and verdict.result.status == "failed" and answers:
            alone = (replace(practice, cases=[case]) for case in practice.cases)
            verdict.passes_practice = all(
                is_right(one, one.cases[0], *self.session.outcomes(one)) for one in alone
            )
        return verdict

    def _keep_the_best(self, verdict: Verdict, since: list[Statement]) -> None:
        name = verdict.result.name
        best = self.verdicts.setdefault(name, verdict)
        if verdict.result.score > best.result.score or best.result.status == "blank":
            self.verdicts[name] = verdict
        elif verdict.result.score < best.result.score and since:
            culprit = next((one for one in since if name in one.binds), since[0])
            best.spoilt = culprit, verdict.outcomes


def explained(verdict: Verdict) -> Result:
    """The result, with what the notebook as a whole adds to it."""
    result, trial = verdict.result, verdict.trial
    if verdict.spoilt:
        note = f"{verdict.spoilt[0]} spoils `{result.name}` later on. It counts as it stood before."
        return replace(result, message=f"{result.message}\n{note}".strip())
    faults = {i: text for i, text in trial.faults().items() if i in verdict.rests_on}
    own = [text for i, text in faults.items() if result.name in trial.statements[i].writes]
    if result.status != "blank" or not own:
        return result
    cause = own[-1] if "NameError" not in own[-1] else next(iter(faults.values()))
    return replace(result, status="failed", message=f"This answer was never set. {cause}")


def _plan(question: Question, steps: list[Statement]) -> dict[int, tuple[set[int], set[str]]]:
    """When to judge an answer, and what is behind it then.

    That is after the checks of its last checked version, or with no check after it is made; after
    the last summary; and at the end.
    """
    name = question.name
    made = [i + 1 for i, step in enumerate(steps) if name in step.writes]
    checks = [i + 1 for i, step in enumerate(steps) if step.checks & {name, ANYTHING}]
    if checks:
        since = max((i for i in made if i <= checks[-1]), default=0)
        checks = [i for i in checks if i >= since]
        checks = checks[:1] + checks[-1:]
    defined = [i for i in made if steps[i - 1].defines and question.kind == "code"]
    summaries = [i + 1 for i, step in enumerate(steps) if SUMMARY in step.checks]
    moments = {*(checks or (defined or made)[-1:]), *summaries[-1:], len(steps)}
    return {position: behind([name], steps[:position]) for position in moments}


def _needs(
    plan: dict[int, tuple[set[int], set[str]]], steps: list[Statement]
) -> tuple[set[int], set[str]]:
    """The statements behind an answer, and its variables: whatever reads one may change it."""
    positions = {i for found, _ in plan.values() for i in found}
    variables = (steps[i].writes for i in positions if not (steps[i].defines or steps[i].imports))
    return positions, set().union(*variables)
