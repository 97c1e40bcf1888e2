"""Read everything about a class before any notebook runs, so that bad input stops the run early."""

from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from gradekit.errors import SheetError
from gradekit.files import digest
from gradekit.grading.automatic.copied_work import Copies
from gradekit.grading.automatic.earlier_versions import Versions
from gradekit.grading.classlists import read_gradebook
from gradekit.grading.classlists.gradebook import Gradebook
from gradekit.grading.classlists.logins import doubtful_logins
from gradekit.grading.classlists.matching import enrol
from gradekit.grading.classlists.roster import Person, read_roster
from gradekit.grading.classlists.spreadsheets import opened
from gradekit.grading.job import Job
from gradekit.grading.key.answer_key import AnswerKey, make_key
from gradekit.grading.limits import Limits
from gradekit.grading.results.grades import NO_OVERRIDE, TOTAL
from gradekit.grading.results.overrides import EMPTY, Overrides, read_overrides
from gradekit.grading.results.store import Store, page_names
from gradekit.grading.submissions.archives import list_entries
from gradekit.grading.submissions.choosing import find_files, read_work
from gradekit.grading.submissions.documents import is_exam
from gradekit.grading.submissions.owners import Submission, collect


@dataclass
class ClassLists:
    """The gradebook, and for each person on a list the label of their submission."""

    book: Gradebook | None = None
    in_book: dict[Person, str] = field(default_factory=dict)
    on_roster: dict[Person, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ClassInputs:
    submissions: list[Submission]  # with an empty one for each student who handed in nothing
    lists: ClassLists
    versions: Versions
    key: AnswerKey  # today's, with the questions that only earlier versions have
    flags: dict[str, list[str]]  # that come from comparing students, by student
    is_exam: bool
    pages: dict[str, str]  # the path of each student's feedback page
    overrides: Overrides
    overrides_digest: str


def read_inputs(job: Job, store: Store, notices: list[str], stack: ExitStack) -> ClassInputs:
    """Read the download, the solution, the class lists and the overrides.

    The download's zip stays open until `stack` is closed.
    """
    submissions = _list_submissions(job, notices, stack)
    seed = store.recorded("seed") if job.seed is None else job.seed
    limits = Limits(job.seconds or store.recorded("seconds") or Limits.call)
    versions = Versions(make_key(job.solution, seed, limits), notices)
    lists = _read_lists(job, versions.today, submissions, notices)
    flags, was_exam = _compare_students(submissions, versions, lists.in_book | lists.on_roster)
    key, pages = versions.for_the_class(), page_names([one.student for one in submissions])
    overrides = _read_overrides(job, store, key, [*pages], notices)
    for person, student in lists.in_book.items():
        if person.closed == "excused":
            overrides[student][TOTAL] = replace(
                overrides[student].get(TOTAL, NO_OVERRIDE), excuses=True
            )
    typed = digest((job.out / "overrides.csv").read_bytes())
    return ClassInputs(submissions, lists, versions, key, flags, was_exam, pages, overrides, typed)


def _list_submissions(job: Job, notices: list[str], stack: ExitStack) -> list[Submission]:
    entries = list_entries(job.submissions, [job.out, *job.lists], stack)
    notices += [f"Refused: {entry.name} {entry.refusal}." for entry in entries if entry.escapes]
    inside = [entry for entry in entries if not entry.escapes]
    submissions = collect(inside, job.solution.stem, notices)
    if not submissions:
        raise SheetError(" ".join([f"{job.submissions} holds no submissions.", *notices]))
    return submissions


def _read_lists(
    job: Job, key: AnswerKey, submissions: list[Submission], notices: list[str]
) -> ClassLists:
    """Match the lists to `submissions`, and add the students who handed in nothing."""
    lists = ClassLists()
    if job.gradebook:
        with opened(job.gradebook, job.encoding) as tables:
            lists.book = read_gradebook(tables, key.sheet, key.total, job.column)
        lists.in_book = enrol(submissions, lists.book.people, "gradebook", notices, {})
    if job.roster:
        with opened(job.roster, job.encoding) as tables:
            people = read_roster(tables, notices)
        lists.on_roster = enrol(submissions, people, "roster", notices, lists.in_book)
    return lists


def _compare_students(
    submissions: list[Submission], versions: Versions, people: dict[Person, str]
) -> tuple[dict[str, list[str]], bool]:
    """Return the flags for copied work and wrong logins, and whether the sheet was an exam."""
    key = versions.today
    copies, logins, flags = Copies(key), dict[str, str | None](), defaultdict(list)
    exams = []  # whether each document is an exam's
    for one in submissions:
        choice = read_work(find_files(one.entries), key)
        version = versions.of(choice.document)
        if choice.document and not choice.wrong_sheet:
            is_script = choice.file.lower().endswith(".py")
            copies.add(one.student, choice.document, is_script, version.key)
            exams.append(choice.document.shows_exam)
            if any(question.is_drawn for question in key.questions):
                logins[one.student] = choice.document.login
    for student, reason in [*copies.flags(), *doubtful_logins(logins, people)]:
        flags[student].append(reason)
    return flags, is_exam(exams)


def _read_overrides(
    job: Job, store: Store, key: AnswerKey, students: list[str], notices: list[str]
) -> Overrides:
    if not (job.out / "overrides.csv").exists():
        store.write("overrides.csv", EMPTY)
    points = {name: question.points for name, question in key.columns.items()}
    with opened(job.out / "overrides.csv", job.encoding) as tables:
        return read_overrides(tables, students, points | {TOTAL: key.total}, notices)
