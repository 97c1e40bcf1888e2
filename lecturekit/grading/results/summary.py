"""The end of a run: write the class's files, and tell the assistant what came of it."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from lecturekit.errors import SheetError
from lecturekit.grading.classlists.gradebook import Change
from lecturekit.grading.exam import Exam
from lecturekit.grading.results.adjusting import Rows, fixed_totals, remarks
from lecturekit.grading.results.grades import Grade, grades_csv, review_csv
from lecturekit.grading.results.pages import report_page
from lecturekit.grading.results.record import read_grades
from lecturekit.grading.results.returning import FEEDBACK, Returns
from lecturekit.grading.results.store import Store
from lecturekit.grading.results.upload import UPLOAD, Filled


@dataclass
class Summary:
    grades: list[Grade] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    marked: int = 0  # in this run; the others were known, or had nothing to run
    confinement: str = ""
    changes: list[Change] = field(default_factory=list)  # to grades that the gradebook has
    complete: bool = True  # every file could be renewed
    steps: list[str] = field(default_factory=list)  # that bring the results to the students

    def __str__(self) -> str:
        count = Counter(grade.status for grade in self.grades)
        flagged = [
            f"{g.status}: {g.student}: {' '.join(g.reasons)}" for g in self.grades if g.is_flagged
        ]
        last = (
            f"{count['graded']} graded, {count['review']} to review, {count['unreadable']} "
            f"unreadable, {count['missing']} missing. Notebooks run this time: {self.marked}. "
            f"Confinement: {self.confinement}."
        )
        changes = [f"{UPLOAD} changes {c.name}: {c.old} to {c.new}" for c in self.changes]
        lines = [*flagged, *changes, *self.notices, last]
        return "\n".join(line.replace("\n", " ") for line in lines)


def tell_of_overrides(store: Store, summary: Summary, common: Rows) -> None:
    """Add notices on the overrides. This needs the last run's grades.csv, so call it first."""
    last = {}
    with suppress(SheetError):  # the first run has none
        lines = read_grades(store.folder / "grades.csv")
        last = {student: line.scores for student, line in lines.items()}
    totals, notices = fixed_totals(summary.grades, store.recorded("totals") or {}, last)
    store.record(totals=totals)
    summary.notices += [*remarks(summary.grades, common), *notices]


def write_results(
    store: Store,
    summary: Summary,
    exam: Exam,
    filled: Filled,
    returns: Returns,
    pages: Mapping[str, str],
) -> None:
    summary.notices += filled.notices
    summary.changes = filled.changes
    tables = {
        "grades.csv": grades_csv(summary.grades, exam.columns, sum(exam.points.values())).encode(),
        "review.csv": review_csv(summary.grades).encode(),
        **filled.files,
        **returns.close(summary.notices),
    }
    for name in sorted(store.tables.keys() - {*tables, UPLOAD, FEEDBACK}):
        if (store.folder / name).exists():
            summary.notices.append(f"{name} is from an earlier run. Give --gradebook to renew it.")
    for name, content in tables.items():
        store.write_table(name, content)
    summary.steps = returns.steps(store, summary.grades, filled.has_scores)
    notices = [*_out_of_date(store), *summary.notices]
    report = report_page(
        summary.grades, exam, pages, summary.confinement, notices, summary.changes, summary.steps
    )
    store.write_page("report.html", report)
    store.sweep(pages, pages.values())
    summary.notices += _out_of_date(store)
    summary.complete = not store.locked


def _out_of_date(store: Store) -> list[str]:
    return [
        f"{store.folder / name} could not be renewed ({cause}) and is out of date. Close it, "
        "if it is open in Excel, and run this again. No marks are lost."
        for name, cause in store.locked.items()
    ]
