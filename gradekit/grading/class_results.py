"""Write the class's files, and tell the assistant what came of it."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from gradekit.errors import SheetError
from gradekit.grading.class_inputs import ClassInputs
from gradekit.grading.classlists.gradebook import Change
from gradekit.grading.key.answer_key import AnswerKey
from gradekit.grading.results.adjustments import Rows, fixed_totals, remarks
from gradekit.grading.results.class_record import RECORD, class_record, read_grades
from gradekit.grading.results.feedback_zip import FEEDBACK, FeedbackZip
from gradekit.grading.results.filled_gradebook import UPLOAD, Filled, fill
from gradekit.grading.results.grades import Grade, grades_csv, review_csv
from gradekit.grading.results.overrides import EVERYBODY
from gradekit.grading.results.report import report_page
from gradekit.grading.results.store import Store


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


def begin_results(store: Store, summary: Summary, inputs: ClassInputs) -> None:
    """Record what a resumed run needs, and remove the uploads in case this run is cut off."""
    key, solution = inputs.key, _identity(inputs.key)
    before = store.recorded("solution") or solution
    is_same = before["digest"] == solution["digest"]
    if before["path"] != solution["path"]:
        summary.notices.append(
            f"The solution file has changed: the last run used {before['path']}, and this one "
            f"{key.path}, with {'the same' if is_same else 'other'} content."
        )
    elif not is_same:
        summary.notices.append(f"The solution {key.path} has changed since the last run.")
    store.record(seed=key.seed, seconds=key.limits.call, overrides="", solution=before)
    store.record(confinement=summary.confinement)
    store.withdraw(FEEDBACK)
    if store.withdraw(UPLOAD) and not inputs.lists.book:
        summary.notices.append(f"An earlier {UPLOAD} is removed. Give --gradebook to renew it.")


def write_results(
    store: Store, summary: Summary, inputs: ClassInputs, feedback_zip: FeedbackZip
) -> None:
    """Write the tables, the uploads and the report."""
    key, book, common = inputs.key, inputs.lists.book, inputs.overrides[EVERYBODY]
    summary.grades.sort(key=lambda grade: (grade.student.casefold(), grade.student))
    _tell_of_overrides(store, summary, common)
    lists, maximum = [inputs.lists.in_book, inputs.lists.on_roster], book.maximum if book else None
    store.write(
        RECORD,
        class_record(
            key, summary.grades, inputs.submissions, lists, common, inputs.is_exam, maximum
        ),
    )
    filled = fill(book, inputs.lists.in_book, summary.grades, key.total) if book else Filled()
    _write_tables(store, summary, key, filled, feedback_zip)
    _write_report(store, summary, key, inputs.pages)
    # This comes last, so that a resumed run still tells of a changed solution, and so that `term`
    # can tell a run that did not end.
    typed = inputs.overrides_digest if summary.complete else ""
    store.record(solution=_identity(key), overrides=typed)


def _identity(key: AnswerKey) -> dict[str, str]:
    return {"path": str(key.path), "digest": key.digest}


def _tell_of_overrides(store: Store, summary: Summary, common: Rows) -> None:
    """Add notices on the overrides. This needs the last run's grades.csv, so call it first."""
    last = {}
    with suppress(SheetError):  # the first run has none
        lines = read_grades(store.folder / "grades.csv")
        last = {student: line.scores for student, line in lines.items()}
    totals, notices = fixed_totals(summary.grades, store.recorded("totals") or {}, last)
    store.record(totals=totals)
    summary.notices += [*remarks(summary.grades, common), *notices]


def _write_tables(
    store: Store, summary: Summary, key: AnswerKey, filled: Filled, feedback_zip: FeedbackZip
) -> None:
    summary.notices += filled.notices
    summary.changes = filled.changes
    tables = {
        "grades.csv": grades_csv(summary.grades, key.columns, key.total).encode(),
        "review.csv": review_csv(summary.grades).encode(),
        **filled.files,
        **feedback_zip.close(summary.notices),
    }
    for name in sorted(store.tables.keys() - {*tables, UPLOAD, FEEDBACK}):
        if (store.folder / name).exists():
            summary.notices.append(f"{name} is from an earlier run. Give --gradebook to renew it.")
    for name, content in tables.items():
        store.write_table(name, content)
    summary.steps = feedback_zip.steps(store, summary.grades, filled.has_scores)


def _write_report(store: Store, summary: Summary, key: AnswerKey, pages: Mapping[str, str]) -> None:
    notices = [*_out_of_date(store), *summary.notices]
    report = report_page(
        summary.grades, key, pages, summary.confinement, notices, summary.changes, summary.steps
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
