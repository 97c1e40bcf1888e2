"""Grade a class: read every input first, mark on all cores, and then write the tables."""

import codecs
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

from lecturekit.errors import SheetError
from lecturekit.grading.classlists import read_gradebook
from lecturekit.grading.classlists.gradebook import Gradebook
from lecturekit.grading.classlists.roster import Person, absent, match, read_roster
from lecturekit.grading.classlists.spreadsheets import number, opened
from lecturekit.grading.exam import Exam, prepare
from lecturekit.grading.limits import Limits
from lecturekit.grading.marking import workers_for
from lecturekit.grading.parallel import mark_all
from lecturekit.grading.results import pages
from lecturekit.grading.results.grades import Grade, grades_csv, review_csv, settle
from lecturekit.grading.results.overrides import EMPTY, read_overrides
from lecturekit.grading.results.store import Store, page_names
from lecturekit.grading.sandbox import confining
from lecturekit.grading.submissions.archives import list_entries
from lecturekit.grading.submissions.owners import Submission, collect
from lecturekit.sheets.solution import load


@dataclass(frozen=True)
class Job:
    solution: Path
    submissions: Path
    out: Path
    gradebook: Path | None = None
    column: str | None = None
    roster: Path | None = None
    encoding: str | None = None  # of class lists and overrides that are not Unicode
    seed: int | None = None
    seconds: float | None = None
    jobs: int | None = None
    unconfined: bool = False
    hidden: Sequence[Path] = ()  # further folders that students' code must not read

    @property
    def lists(self) -> list[Path]:
        return [path for path in (self.gradebook, self.roster) if path]


@dataclass
class Summary:
    grades: list[Grade] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    marked: int = 0  # in this run; the others were known, or had nothing to run
    confinement: str = ""

    def __str__(self) -> str:
        count = Counter(grade.status for grade in self.grades)
        flagged = [
            f"{g.status}: {g.student}: {' '.join(g.reasons)}" for g in self.grades if g.reasons
        ]
        last = (
            f"{count['graded']} graded, {count['review']} to review, {count['unreadable']} "
            f"unreadable, {count['missing']} missing. Notebooks run this time: {self.marked}. "
            f"Confinement: {self.confinement}."
        )
        return "\n".join([*flagged, *self.notices, last])


def grade_class(job: Job) -> Summary:
    _refuse_bad_options(job)
    store, summary = Store(job.out, job.solution.stem), Summary()
    with ExitStack() as stack:
        submissions = _submissions(job, summary, stack)
        seed = store.recorded("seed") if job.seed is None else job.seed
        limits = Limits(job.seconds or store.recorded("seconds") or Limits.call)
        exam = prepare(load(job.solution), seed, limits)
        book = _add_class_lists(job, exam, submissions, summary)
        files = page_names([one.student for one in submissions])
        if not (job.out / "overrides.csv").exists():
            store.write("overrides.csv", EMPTY)
        with opened(job.out / "overrides.csv", job.encoding, summary.notices) as tables:
            overrides = read_overrides(tables, files, exam.points)
        private = [job.submissions, job.out, *job.lists, *job.hidden]
        store.record(seed=exam.seed, seconds=limits.call)
        workers = stack.enter_context(workers_for(exam, not job.unconfined, private))
        summary.confinement = workers.confinement
        store.record(confinement=workers.confinement)
        everybody = mark_all(submissions, exam, workers, store, job.jobs)
        for one in stack.enter_context(closing(everybody)):
            grade = settle(one.student, one.choice, one.marks, overrides[one.student])
            file = one.choice.file if one.choice else ""
            store.write(files[one.student], pages.feedback_page(grade, file, one.marks, exam))
            summary.grades.append(grade)
            summary.marked += bool(one.new_key)
    summary.grades.sort(key=lambda grade: (grade.student.casefold(), grade.student))
    _write_tables(store, summary, exam, submissions, book)
    report = pages.report_page(summary.grades, exam, files, summary.confinement, summary.notices)
    store.write("report.html", report)
    store.sweep(files, files.values())
    return summary


def _refuse_bad_options(job: Job) -> None:
    if not job.unconfined and (obstacle := confining.obstacle()):
        raise SheetError(
            f"Students' code cannot be confined here: {obstacle}. Grade on Linux, or add "
            "--unconfined to run their code with all your rights to files and the network."
        )
    if job.column and not job.gradebook:
        raise SheetError("--column names a column of the --gradebook, and none is given.")
    for name, value in ("--seconds", job.seconds), ("--jobs", job.jobs):
        if value is not None and not 0 < value < 10_000:
            raise SheetError(f"{name} must be above 0 and below 10,000.")
    try:
        codecs.lookup(job.encoding or "utf-8")
    except LookupError:
        raise SheetError(f"--encoding must be one such as cp1250, not {job.encoding!r}.") from None
    out = job.out.resolve()
    if out == job.submissions.resolve() or out.is_file():
        raise SheetError(f"--out needs a folder of its own, not {job.out}.")
    for given in job.lists:
        if given.resolve().parent == out and given.stem in ("gradebook", "grades", "review"):
            raise SheetError(f"{given} would be overwritten. Rename it, or keep it elsewhere.")


def _submissions(job: Job, summary: Summary, stack: ExitStack) -> list[Submission]:
    entries = list_entries(job.submissions, [job.out, *job.lists], stack)
    summary.notices += [f"Refused: {e.name} {e.refusal}." for e in entries if e.escapes]
    submissions = collect([entry for entry in entries if not entry.escapes], job.solution.stem)
    if not submissions:
        raise SheetError(" ".join([f"{job.submissions} holds no submissions.", *summary.notices]))
    return submissions


def _add_class_lists(
    job: Job, exam: Exam, submissions: list[Submission], summary: Summary
) -> Gradebook | None:
    """Add those who handed in nothing. Those who did, but are on no list, get a notice."""
    book, lists = None, dict[str, list[Person]]()
    if job.gradebook:
        with opened(job.gradebook, job.encoding, summary.notices) as tables:
            book = read_gradebook(tables, exam.sheet, sum(exam.points.values()), job.column)
        lists["gradebook"] = book.people
    if job.roster:
        with opened(job.roster, job.encoding, summary.notices) as tables:
            lists["roster"] = read_roster(tables)
    for source, people in lists.items():
        matched = match(submissions, people)
        strangers = [s.student for s in submissions if s.entries and s.student not in matched]
        if names := "; ".join(strangers):
            summary.notices.append(f"Unmatched, with no clear row in the {source}: {names}.")
        submissions += absent(submissions, people, matched)
    return book


def _write_tables(
    store: Store,
    summary: Summary,
    exam: Exam,
    submissions: list[Submission],
    book: Gradebook | None,
) -> None:
    grades, most = summary.grades, sum(exam.points.values())
    tables = {"grades.csv": grades_csv(grades, exam.points).encode()}
    tables["review.csv"] = review_csv(grades).encode()
    if book:
        rows, name = match(submissions, book.people), f"gradebook{book.table.suffix}"
        scored = [g for g in grades if g.student in rows and g.score is not None]
        tables[name] = book.filled({rows[g.student]: g.score or 0 for g in scored}, most)
        summary.notices.append(
            f"In {name}, the column {book.title!r} is filled for {len(scored)} of "
            f"{len(book.people)} students, out of {number(book.maximum or most)} points."
            + ("" if book.maximum else " It states no Points Possible, so nothing was scaled.")
        )
    for name in sorted({*(store.recorded("tables") or {})} - {*tables}):
        if (store.folder / name).exists():
            summary.notices.append(f"{name} is from an earlier run. Give --gradebook to renew it.")
    for name, content in tables.items():
        if aside := store.write_table(name, content):
            summary.notices.append(
                f"{name} had been edited, and is kept as {aside}. Changes to a score last only "
                "in overrides.csv."
            )
