"""Grade a class: read every input first, mark on all cores, and then write the tables."""

import codecs
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

from lecturekit.errors import SheetError
from lecturekit.grading.by_hand.desk import Desk
from lecturekit.grading.classlists import read_gradebook
from lecturekit.grading.classlists.gradebook import Gradebook
from lecturekit.grading.classlists.logins import doubtful_logins
from lecturekit.grading.classlists.matching import enrol
from lecturekit.grading.classlists.roster import Person, read_roster
from lecturekit.grading.classlists.spreadsheets import opened
from lecturekit.grading.copies import Copies
from lecturekit.grading.exam import Exam, prepare
from lecturekit.grading.limits import Limits
from lecturekit.grading.marking import workers_for
from lecturekit.grading.parallel import mark_all
from lecturekit.grading.results.grades import TOTAL, UNSEEN
from lecturekit.grading.results.overrides import EMPTY, EVERYBODY, read_overrides
from lecturekit.grading.results.record import RECORD, class_record
from lecturekit.grading.results.returning import FEEDBACK, Returns
from lecturekit.grading.results.store import Store, digest, page_names
from lecturekit.grading.results.summary import Summary, tell_of_overrides, write_results
from lecturekit.grading.results.upload import UPLOAD, Filled, fill
from lecturekit.grading.sandbox import confining
from lecturekit.grading.submissions.archives import list_entries
from lecturekit.grading.submissions.choosing import choose
from lecturekit.grading.submissions.documents import is_exam
from lecturekit.grading.submissions.owners import Submission, collect
from lecturekit.grading.versions import Versions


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

    @property
    def command(self) -> list[str]:
        """The command that grades again. It lacks --out, whose folder keeps the seed and limit."""
        words = ["lecturekit", "grade", self.solution.resolve(), self.submissions.resolve()]
        for name in "gradebook", "column", "roster", "encoding":
            if value := getattr(self, name):
                words += [f"--{name}", value.resolve() if isinstance(value, Path) else value]
        if self.unconfined:
            words.append("--unconfined")
        return [*map(str, words)]


def grade_class(job: Job) -> Summary:
    _refuse_bad_options(job)
    summary = Summary()
    store = Store(job.out, job.solution.stem, summary.notices)
    with ExitStack() as stack:
        submissions = _submissions(job, summary, stack)
        seed = store.recorded("seed") if job.seed is None else job.seed
        limits = Limits(job.seconds or store.recorded("seconds") or Limits.call)
        exam = prepare(job.solution, seed, limits)
        solution = _compare_solution(exam, store, summary)
        book, rows, listed = _add_class_lists(job, exam, submissions, summary)
        versions = Versions(exam, summary.notices)
        flags, was_exam = _read_class(submissions, versions, rows | listed)
        exam = versions.for_the_class()
        worth = {name: question.points for name, question in exam.columns.items()}
        most = sum(exam.points.values())
        files = page_names([one.student for one in submissions])
        if not (job.out / "overrides.csv").exists():
            store.write("overrides.csv", EMPTY)
        with opened(job.out / "overrides.csv", job.encoding) as tables:
            overrides = read_overrides(tables, files, worth | {TOTAL: most}, summary.notices)
            typed = digest((job.out / "overrides.csv").read_bytes())
        for own in (overrides[rows[one]] for one in rows if one.closed == "excused"):
            own[TOTAL] = replace(own.get(TOTAL, UNSEEN), excuses=True)
        common, returns = overrides[EVERYBODY], Returns(submissions, rows)
        desk = Desk(store, exam, flags, common)
        private = [job.submissions, job.out, *job.lists, *job.hidden]
        store.record(seed=exam.seed, seconds=limits.call, overrides="")
        store.record(solution=store.recorded("solution") or solution)
        store.withdraw(FEEDBACK)  # first, in case this run is cut off
        if store.withdraw(UPLOAD) and not book:
            summary.notices.append(f"An earlier {UPLOAD} is removed. Give --gradebook to renew it.")
        workers = stack.enter_context(workers_for(exam, not job.unconfined, private))
        summary.confinement = workers.confinement
        store.record(confinement=workers.confinement)
        by_label = {one.student: one for one in submissions}
        everybody = mark_all(submissions, versions, workers, store, job.jobs)
        for one in stack.enter_context(closing(everybody)):
            owner = by_label[one.student]
            if one.choice:
                one.choice.concerns += owner.concerns
            answered = versions.of(one.choice.document if one.choice else None).exam
            own = overrides[one.student]
            grade, letter = desk.grade(one.student, one.choice, one.marks, own, answered)
            grade = replace(grade, late=owner.late, last_upload=owner.last_upload)
            if grade.status == "missing" and owner.concerns:
                grade = replace(grade, reasons=owner.concerns)
            store.write_page(files[one.student], letter.html)
            returns.add(grade, letter)
            summary.grades.append(grade)
            summary.marked += bool(one.new_key)
    summary.notices += desk.close(job.command)
    summary.grades.sort(key=lambda grade: (grade.student.casefold(), grade.student))
    filled = fill(book, rows, summary.grades, most) if book else Filled()
    tell_of_overrides(store, summary, common)
    lists, maximum = [rows, listed], book.maximum if book else None
    record = class_record(exam, summary.grades, submissions, lists, common, was_exam, maximum)
    store.write(RECORD, record)
    write_results(store, summary, exam, filled, returns, files)
    # Last, so that a resumed run still tells of a change, and `term` of a run that did not end.
    store.record(solution=solution, overrides=typed if summary.complete else "")
    return summary


def _read_class(
    submissions: list[Submission], versions: Versions, people: dict[Person, str]
) -> tuple[dict[str, list[str]], bool]:
    """Read every file once. Return the flags that compare students, and whether it is an exam."""
    exam = versions.today
    copies, logins, flags = Copies(exam), dict[str, str | None](), defaultdict(list)
    exams = []  # whether each document is an exam's
    for one in submissions:
        choice = choose(one.entries, exam)
        own = versions.of(choice.document).exam
        if choice.document and not choice.wrong_sheet:
            copies.add(one.student, choice.document, choice.file.lower().endswith(".py"), own)
            exams.append(choice.document.shows_exam)
            if any(question.is_drawn for question in exam.questions):
                logins[one.student] = choice.document.login
    for student, reason in [*copies.flags(), *doubtful_logins(logins, people)]:
        flags[student].append(reason)
    return flags, is_exam(exams)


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
    out, ours = job.out.resolve(), ("gradebook", "grades", "review", "upload")
    if out == job.submissions.resolve() or out.is_file():
        raise SheetError(f"--out needs a folder of its own, not {job.out}.")
    for given in job.lists:
        if given.resolve().parent == out and given.stem.lower() in ours:
            raise SheetError(f"{given} would be overwritten. Rename it, or keep it elsewhere.")


def _submissions(job: Job, summary: Summary, stack: ExitStack) -> list[Submission]:
    entries = list_entries(job.submissions, [job.out, *job.lists], stack)
    summary.notices += [f"Refused: {e.name} {e.refusal}." for e in entries if e.escapes]
    inside = [entry for entry in entries if not entry.escapes]
    submissions = collect(inside, job.solution.stem, summary.notices)
    if not submissions:
        raise SheetError(" ".join([f"{job.submissions} holds no submissions.", *summary.notices]))
    return submissions


def _compare_solution(exam: Exam, store: Store, summary: Summary) -> dict[str, str]:
    """Return the solution's path and digest, with a notice if the last run's were different."""
    content = b"".join([exam.path.read_bytes(), *exam.files.values()])
    now = {"path": str(exam.path), "digest": digest(content)}
    before = store.recorded("solution") or now
    is_same = before["digest"] == now["digest"]
    if before["path"] != now["path"]:
        summary.notices.append(
            f"The solution file has changed: the last run used {before['path']}, and this one "
            f"{exam.path}, with {'the same' if is_same else 'other'} content."
        )
    elif not is_same:
        summary.notices.append(f"The solution {exam.path} has changed since the last run.")
    return now


def _add_class_lists(
    job: Job, exam: Exam, submissions: list[Submission], summary: Summary
) -> tuple[Gradebook | None, dict[Person, str], dict[Person, str]]:
    """Add the students who handed in nothing. Return the gradebook, and each list's matches."""
    book, rows, listed = None, dict[Person, str](), dict[Person, str]()
    if job.gradebook:
        with opened(job.gradebook, job.encoding) as tables:
            book = read_gradebook(tables, exam.sheet, sum(exam.points.values()), job.column)
        rows = enrol(submissions, book.people, "gradebook", summary.notices, {})
    if job.roster:
        with opened(job.roster, job.encoding) as tables:
            people = read_roster(tables, summary.notices)
        listed = enrol(submissions, people, "roster", summary.notices, rows)
    return book, rows, listed
