"""A student's grade, and the class's grades as tables."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from gradekit.grading.classlists.spreadsheets import for_excel
from gradekit.grading.submissions.choosing import ChosenWork
from gradekit.sheets.judging import Result

TOTAL = ""  # in place of a question's name: the whole sheet
UNMARKED = "It is still to be marked by hand."
COLUMNS = ["student", "status", "score", "max_score"]  # of grades.csv, before the questions
STATUSES = ["graded", "review", "unreadable", "missing"]


@dataclass
class Marks:
    results: list[Result] = field(default_factory=list)
    stand_ins: dict[str, list[str]] = field(default_factory=dict)  # by the question they served
    faults: list[str] = field(default_factory=list)  # in top-level statements
    flags: dict[str, str] = field(default_factory=dict)  # why a person should look, by question
    code: dict[str, str] = field(default_factory=dict)  # that makes each answer
    values: dict[str, str] = field(default_factory=dict)  # of variables and quizzes, as text
    cut_short: bool = False
    lost: bool = False  # a worker kept being killed from outside, so the next run tries again


@dataclass(frozen=True)
class Adjustment:
    amount: float
    is_percent: bool = False
    reason: str = ""

    def of(self, score: float) -> float:
        """Return the change in points, for the score before any adjustment."""
        return score * self.amount / 100 if self.is_percent else self.amount

    def __str__(self) -> str:
        return f"{self.amount:+g}{'%' if self.is_percent else ''}"


@dataclass(frozen=True)
class Override:
    score: float | None
    comment: str
    items: Sequence[tuple[str, float]] = ()  # of a rubric, with their points
    accepts: bool = False  # of the whole sheet: a person has seen its flags, and the scores stand
    excuses: bool = False  # of the whole sheet: it does not count
    adjustments: tuple[Adjustment, ...] = ()

    def under(self, top: "Override") -> "Override":
        """Combine two rows. If both have a score, that of `top` counts."""
        return Override(
            self.score if top.score is None else top.score,
            "\n".join(filter(None, [self.comment, top.comment])),
            excuses=self.excuses or top.excuses,
            adjustments=self.adjustments + top.adjustments,
        )


NO_OVERRIDE = Override(None, "")


@dataclass
class Grade:
    """One student's result, as the class's tables and report need it."""

    student: str
    status: str
    score: float | None = None
    scores: dict[str, float] = field(default_factory=dict)
    reasons: list[str] = field(default_factory=list)
    mistakes: dict[str, str] = field(default_factory=dict)  # the recognised ones, by question
    blanks: list[str] = field(default_factory=list)
    overrides: Mapping[str, Override] = field(default_factory=dict)
    waits: bool = False  # for a mark by hand, and has no total until then
    automatic: dict[str, float] = field(default_factory=dict)  # the scores before any override
    unadjusted: dict[str, float] = field(default_factory=dict)  # of those adjusted, also TOTAL
    late: str = ""
    last_upload: str = ""

    @property
    def is_fixed(self) -> bool:
        """A person has set the total, whatever the questions earn."""
        return self.overrides.get(TOTAL, NO_OVERRIDE).score is not None

    @property
    def is_excused(self) -> bool:
        return self.overrides.get(TOTAL, NO_OVERRIDE).excuses

    @property
    def is_unsettled(self) -> bool:
        """Whether it waits for a person. Until then, neither score nor feedback goes out."""
        return self.status in ("review", "unreadable") and not self.is_excused

    def held_back(self, name: str) -> float:
        """Return the part of the adjustments that was cut off at 0 or at full marks."""
        before, after = self.unadjusted[name], self.scores.get(name, self.score or 0)
        return before + sum(one.of(before) for one in self.overrides[name].adjustments) - after

    @property
    def is_flagged(self) -> bool:
        """Whether there is a reason to look, other than written answers to be marked."""
        return any(not reason.endswith(UNMARKED) for reason in self.reasons)


def settle(
    student: str,
    choice: ChosenWork | None,
    marks: Marks,
    overrides: Mapping[str, Override],
    waiting: Mapping[str, str] | None = None,
) -> Grade:
    """Work out the grade after the overrides. With no `choice`, nothing was handed in.

    `waiting` says why a question has no mark by hand yet.
    """
    given = {name: one.score for name, one in overrides.items() if one.score is not None}
    total = given.pop(TOTAL, None)
    waiting = {name: why for name, why in (waiting or {}).items() if name not in given}
    automatic = _automatic_scores(choice, marks)
    scores = {name: score for name, score in automatic.items() if name not in waiting} | given
    settled = {*given, TOTAL} if scores and overrides.get(TOTAL, NO_OVERRIDE).accepts else {*given}
    causes = [pair for pair in all_flags(choice, marks) if pair[0] not in settled] + [
        *waiting.items()
    ]
    reasons = [f"`{name}`: {cause}" if name else cause for name, cause in causes]
    grade = _with_total(Grade(student, "graded", total, scores, reasons), choice, marks, waiting)
    mistakes = {result.name: result.mistake for result in marks.results if result.mistake}
    blanks = [result.name for result in marks.results if result.status == "blank"]
    return replace(grade, mistakes=mistakes, blanks=blanks, overrides=overrides)


def _automatic_scores(choice: ChosenWork | None, marks: Marks) -> dict[str, float]:
    scores = {result.name: round(result.score, 6) for result in marks.results}
    if choice and choice.wrong_sheet and not any(scores.values()):
        return {}  # a zero would hide that the right sheet is still to come
    return scores


def _with_total(
    grade: Grade, choice: ChosenWork | None, marks: Marks, waiting: Mapping[str, str]
) -> Grade:
    """Add the status and the total. A total that a person has set settles everything."""
    if grade.score is not None:
        return replace(grade, reasons=[])
    if grade.scores and not grade.reasons:
        status = "graded"
    elif grade.scores or marks.results:
        status = "review"
    else:
        status = "unreadable" if choice else "missing"
    total = round(sum(grade.scores.values()), 6) if grade.scores and not waiting else None
    return replace(grade, status=status, score=total, waits=bool(waiting))


def all_flags(choice: ChosenWork | None, marks: Marks) -> list[tuple[str, str]]:
    """List why a person should look, each with its question or with TOTAL."""
    found = [(TOTAL, why) for why in (choice.concerns if choice else ["Nothing was handed in."])]
    found += [(one.name, one.message) for one in marks.results if one.status == "borrowed"]
    found += marks.flags.items()
    if marks.cut_short:
        slow = "The notebook took too long as a whole, so not every answer was tried."
        found.append((TOTAL, slow))
    return found


def listing(names: Sequence[str], most: int = 30) -> str:
    """Join names for a notice, and cut the list short if it is long."""
    more = [f"and {len(names) - most} more"] if len(names) > most else []
    return "; ".join([*names[:most], *more])


def grades_csv(grades: Sequence[Grade], names: Collection[str], most: float) -> str:
    rows = ([g.student, g.status, g.score, most, *map(g.scores.get, names)] for g in grades)
    return for_excel([[*COLUMNS, *names], *rows])


def review_csv(grades: Sequence[Grade]) -> str:
    rows = ([g.student, g.status, g.score, " ".join(g.reasons)] for g in grades if g.reasons)
    return for_excel([["student", "status", "score", "reason"], *rows])
