"""A student's grade, and the class's grades as tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from lecturekit.grading.classlists.spreadsheets import for_excel
from lecturekit.grading.submissions.choosing import Choice
from lecturekit.sheets.judging import Result

TOTAL = ""  # in place of a question's name: the whole sheet


@dataclass
class Marks:
    results: list[Result] = field(default_factory=list)
    stand_ins: dict[str, list[str]] = field(default_factory=dict)  # by the question they served
    faults: list[str] = field(default_factory=list)  # in top-level statements
    doubts: dict[str, str] = field(default_factory=dict)  # why a person should look, by question
    cut_short: bool = False
    lost: bool = False  # a worker kept being killed from outside, so the next run tries again


@dataclass(frozen=True)
class Override:
    score: float | None
    comment: str


@dataclass
class Grade:
    """All that the class's tables and report need, which is little."""

    student: str
    status: str
    score: float | None = None
    scores: dict[str, float] = field(default_factory=dict)
    reasons: list[str] = field(default_factory=list)
    mistakes: dict[str, str] = field(default_factory=dict)  # the recognised ones, by question
    blanks: list[str] = field(default_factory=list)
    overrides: Mapping[str, Override] = field(default_factory=dict)


def settle(
    student: str, choice: Choice | None, marks: Marks, overrides: Mapping[str, Override]
) -> Grade:
    """The grade after the assistant's overrides. With no `choice`, nothing was handed in."""
    given = {name: one.score for name, one in overrides.items() if one.score is not None}
    total = given.pop(TOTAL, None)
    scores = {result.name: round(result.score, 6) for result in marks.results}
    if choice and choice.wrong_sheet and not any(scores.values()):
        scores = {}  # a zero would hide that the right sheet is still to come
    scores |= given
    reasons = [*choice.concerns] if choice else ["Nothing was handed in."]
    for result in marks.results:
        if result.status == "borrowed" and result.name not in given:
            reasons.append(f"`{result.name}`: {result.message}")
    reasons += [f"`{name}`: {cause}" for name, cause in marks.doubts.items() if name not in given]
    if marks.cut_short:
        reasons.append("The notebook took too long as a whole, so not every answer was tried.")
    if total is not None or (scores and not reasons):
        status, reasons = "graded", []
    else:
        status = "review" if marks.results or scores else "unreadable" if choice else "missing"
    if total is None and scores:
        total = round(sum(scores.values()), 6)
    mistakes = {result.name: result.mistake for result in marks.results if result.mistake}
    blanks = [result.name for result in marks.results if result.status == "blank"]
    return Grade(student, status, total, scores, reasons, mistakes, blanks, overrides)


def grades_csv(grades: Sequence[Grade], points: Mapping[str, float]) -> str:
    most = sum(points.values())
    rows = ([g.student, g.status, g.score, most, *map(g.scores.get, points)] for g in grades)
    return for_excel([["student", "status", "score", "max_score", *points], *rows])


def review_csv(grades: Sequence[Grade]) -> str:
    rows = ([g.student, g.status, g.score, " ".join(g.reasons)] for g in grades if g.reasons)
    return for_excel([["student", "status", "score", "reason"], *rows])
