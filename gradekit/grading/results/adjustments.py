"""Apply the rows for everybody, penalties and bonuses, and warn of unexpected effects."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from gradekit.grading.classlists.spreadsheets import number
from gradekit.grading.results.grades import NO_OVERRIDE, TOTAL, Grade, Override, listing

Rows = Mapping[str, Override]  # by question


def with_common(own: Rows, common: Rows, automatic: Mapping[str, float]) -> dict[str, Override]:
    """Put a student's own rows on top of the `*` rows, which count only for marked work."""
    rows = dict(own)
    for name, row in common.items():
        if name in automatic or (name == TOTAL and automatic):
            rows[name] = row.under(own.get(name, NO_OVERRIDE))
    return rows


def adjust(grade: Grade, points: Mapping[str, float]) -> Grade:
    """Adjust each question, and then the total. `points` has the most for each, and for TOTAL."""
    before = {}

    def adjusted(name: str, score: float) -> float:
        if not (adjustments := grade.overrides.get(name, NO_OVERRIDE).adjustments):
            return score
        before[name] = score
        change = sum(one.of(score) for one in adjustments)
        return round(min(max(score + change, 0), points[name]), 6)

    scores = {name: adjusted(name, score) for name, score in grade.scores.items()}
    total = grade.score
    if total is not None:
        total = adjusted(TOTAL, total if grade.is_fixed else round(sum(scores.values()), 6))
    return replace(grade, score=total, scores=scores, unadjusted=before)


def remarks(grades: Sequence[Grade], common: Rows) -> list[str]:
    """List the cases in which a row may not have done what its writer expects."""
    found = defaultdict(list)
    for grade in grades:
        for remark in dict.fromkeys(_remarks(grade, common)):
            found[remark].append(grade.student)
    return [f"{remark}: {listing(students)}." for remark, students in found.items()]


def _remarks(grade: Grade, common: Rows) -> Iterator[str]:
    if common and not grade.scores and grade.score is None and not grade.waits:
        yield "The `*` rows give nothing to those with no work to mark"
    if grade.late and not (grade.is_fixed or grade.is_excused):
        own = len(grade.overrides.get(TOTAL, NO_OVERRIDE).adjustments)
        if own <= len(common.get(TOTAL, NO_OVERRIDE).adjustments):
            yield "Late, which costs nothing without an `adjust` in overrides.csv"
    for name in grade.overrides:
        yield from _remarks_on_a_row(grade, name, common.get(name, NO_OVERRIDE).score)


def _remarks_on_a_row(grade: Grade, name: str, shared: float | None) -> Iterator[str]:
    """Yield the remarks on one question or the total, for which a `*` row gives `shared`."""
    row, what = grade.overrides[name], f"`{name}`" if name else "the total"
    if shared is not None and row.score is not None and row.score < shared:
        yield f"A row of their own gives less for {what} than the `*` row, and wins"
    if shared is not None and row.score == shared < grade.automatic.get(name, 0):
        yield f"The `*` row lowers what they had earned for {what}"
    if name in grade.unadjusted and abs(grade.held_back(name)) > 0.005:
        yield f"The adjustment of {what} stops at 0 or at full marks"
    if row.adjustments and name not in grade.unadjusted and not grade.waits:
        yield "An adjustment does nothing, as there is no score to adjust"


def fixed_totals(
    grades: Sequence[Grade], known: Mapping[str, Any], last: Mapping[str, Mapping[str, float]]
) -> tuple[dict[str, Any], list[str]]:
    """Return each fixed total with the scores that it was set on, and notices of changes to them.

    `known` is the last run's result. A new or reworded total was set on that run's scores: `last`.
    """
    totals, notices = {}, []
    for grade in (grade for grade in grades if grade.is_fixed):
        row, entry = grade.overrides[TOTAL], known.get(grade.student, {})
        if entry.get("row") != [row.score, row.comment]:
            entry = {"row": [row.score, row.comment], "on": last.get(grade.student, grade.scores)}
        totals[grade.student] = entry
        pairs = {
            name: (number(entry["on"].get(name)), number(grade.scores.get(name)))
            for name in {**grade.scores, **entry["on"]}
        }
        changes = ", ".join(
            f"`{name}` from {old or 'no score'} to {new or 'no score'}"
            for name, (old, new) in pairs.items()
            if old != new
        )
        if changes:
            notices.append(
                f"The total of {grade.student} is fixed at {number(row.score)}, which hides a "
                f"change since it was set: {changes}. The questions add up to "
                f"{number(sum(grade.scores.values()))}. Remove that total or use `adjust`. To "
                "keep it, reword its comment."
            )
    return totals, notices
