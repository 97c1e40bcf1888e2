"""One grading folder as the term sees it: whose work each row is, and how it stands."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from gradekit.errors import SheetError
from gradekit.files import digest
from gradekit.grading.classlists import canvas, read_gradebook
from gradekit.grading.classlists.gradebook import Gradebook
from gradekit.grading.classlists.matching import match
from gradekit.grading.classlists.moodle import LOCKED
from gradekit.grading.classlists.roster import Person
from gradekit.grading.classlists.spreadsheets import as_number, opened
from gradekit.grading.manual import log
from gradekit.grading.results import class_record as record
from gradekit.grading.results import store
from gradekit.grading.results.class_record import Line, Owner, Record, Topic
from gradekit.grading.results.filled_gradebook import UPLOAD
from gradekit.grading.submissions.archives import Entry, list_entries
from gradekit.grading.submissions.documents import Unreadable, is_exam, read_document
from gradekit.grading.submissions.owners import Submission
from gradekit.stored import stored_json

GRADED, MISSING, EXCUSED, UNSETTLED = "graded", "missing", "excused", "unsettled"
NUMBERED = re.compile(r"(.+)_(\d+)")


@dataclass(frozen=True, eq=False)
class Work:
    """One person's part in a row of grades.csv. A team's row is the work of each member."""

    title: str  # of the folder
    label: str
    line: Line
    owner: Owner
    person: Person | None  # on a class list
    maximum: float | None  # of the gradebook's column

    @property
    def kept(self) -> str:
        """The gradebook's own grade, if upload.csv leaves it in place."""
        # Canvas replaces a group member's grade with the one that is uploaded for the group.
        if not self.person or self.owner.may_be_in_a_group:
            return ""
        is_kept = self.line.status == MISSING or self.person.closed == LOCKED
        return self.person.grade if is_kept else ""

    @property
    def score(self) -> float | None:
        """The settled score in the sheet's points, if there is one."""
        if not self.kept:
            return self.line.score if self.line.status == GRADED else None
        score = as_number(self.kept)
        return score * self.line.most / self.maximum if score and self.maximum else score

    @property
    def state(self) -> str:
        closed = self.person.closed if self.person else ""
        is_missing = self.line.status == MISSING and not self.owner.may_be_in_a_group
        is_unasked = closed == canvas.NOT_ASSIGNED and self.line.status == MISSING
        if self.owner.is_excused or closed == EXCUSED or is_unasked:
            return EXCUSED
        if is_missing and (not self.kept or self.score == 0):
            return MISSING
        return UNSETTLED if self.score is None else GRADED

    @property
    def name(self) -> str:
        return self.person.name if self.person else self.owner.name


@dataclass
class Folder:
    title: str
    sheet: str
    most: float
    questions: dict[str, Topic]
    work: list[Work]
    is_exam: bool | None  # None if that cannot be found out
    maximum: float | None  # of the gradebook's column


def read_folder(path: Path, title: str, notices: list[str]) -> Folder:
    """Read a grading folder, and refuse one whose grades are out of date."""
    if not (path / "run.json").is_file() or not (path / "grades.csv").is_file():
        raise SheetError(f"{path} is not the --out folder of a `lecturekit grade` that has ended.")
    lines = record.read_grades(path / "grades.csv")
    with stored_json(path / "run.json", store.FORMAT) as run:
        sheet, written = str(run["sheet"]), run["tables"].get("grades.csv", [])
    if cause := _out_of_date(path, run.get("overrides")):
        raise SheetError(f"The grades in {path} are out of date: {cause}. Grade that sheet again.")
    if digest((path / "grades.csv").read_bytes()) not in written:
        notices.append(
            f"{title}: grades.csv was edited, and is taken as it is. Edits last only in "
            "overrides.csv."
        )
    facts = record.read_record(path / record.RECORD) if (path / record.RECORD).exists() else None
    if facts and (strangers := sorted(lines.keys() ^ facts.students.keys())):
        raise SheetError(
            f"{path / 'grades.csv'} has other students than its last run, such as "
            f"{strangers[0]!r}. Grade that sheet again, which keeps your edited file."
        )
    if not facts or facts.is_exam is None:
        facts = _migrated(path, sheet, lines, facts)
    work = []
    for label, owner in facts.students.items():
        members: list[Person | None] = [*owner.people] or [None]
        work += [Work(title, label, lines[label], owner, one, facts.maximum) for one in members]
    most = next(iter(lines.values())).most
    return Folder(title, sheet, most, facts.questions, work, facts.is_exam, facts.maximum)


def _out_of_date(path: Path, overrides: str | None) -> str:
    """Say why grades.csv is out of date, if it is. `overrides` is the last run's digest of them."""
    typed = path / "overrides.csv"
    if overrides == "":
        return "its last run did not renew every file"
    if overrides and (not typed.is_file() or digest(typed.read_bytes()) != overrides):
        return "overrides.csv has changed since the last run"
    if (path / log.INDEX).is_file():
        marks = {*log.ids(log.Log(path).current())}
        with stored_json(path / log.INDEX, log.FORMAT) as index:
            if marks != {*index["counted"]}:
                return "marks were made by hand after the last run"
    return ""


def _migrated(path: Path, sheet: str, lines: Mapping[str, Line], old: Record | None) -> Record:
    """Work out what class.json holds today, for a folder that has format 1 of it, or none."""
    votes = [*islice(_shown_exams(path, sheet), 25)]
    was_exam = is_exam(votes) if votes else None
    if not old:
        book = _gradebook(path, sheet, None)
        owners = _owners(book.people if book else [], lines)
        return Record(_questions(path), owners, was_exam, book.maximum if book else None)
    had_book = any(one.system for owner in old.students.values() for one in owner.people)
    # Only ids and numbers are taken from it, and these are the same in every code page.
    if not had_book or not (book := _gradebook(path, sheet, "cp1252")):
        return replace(old, is_exam=was_exam)
    grades = {one.id: one.grade for one in book.people}
    owners = {
        label: replace(owner, people=[replace(p, grade=grades.get(p.id, "")) for p in owner.people])
        for label, owner in old.students.items()
    }
    return Record(old.questions, owners, was_exam, book.maximum)


def _shown_exams(path: Path, sheet: str) -> Iterator[bool | None]:
    """Yield `shows_exam` for each notebook that was graded, if they are still in their place."""
    with suppress(SheetError, OSError), ExitStack() as stack:
        with stored_json(path / log.INDEX, log.FORMAT) as index:
            submissions = Path(index["command"][3])  # lecturekit grade SOLUTION SUBMISSIONS
        for entry in list_entries(submissions, [path], stack):
            if entry.name.endswith(".ipynb"):
                with suppress(Unreadable):
                    document = read_document(entry.name, entry.read())
                    if sheet in document.sheets:
                        yield document.shows_exam


def _questions(path: Path) -> dict[str, Topic]:
    """Take the questions' points from the stored marks, which have no objectives."""
    for marks in sorted(path.glob("results/*.json")):
        with suppress(SheetError), stored_json(marks, store.FORMAT) as stored:
            if results := stored["marks"]["results"]:
                return {one["name"]: Topic(float(one["points"])) for one in results}
    return {}


def _owners(people: list[Person], lines: Mapping[str, Line]) -> dict[str, Owner]:
    """Work out who is behind each row, from the rows' labels and the gradebook's people."""
    parts = {label: found for label in lines if (found := NUMBERED.fullmatch(label))}
    names = Counter(found[1] for found in parts.values())
    # Canvas's names are in lower case. `Student_1` and `Student_2` are no platform's.
    full = sum(n for name, n in names.items() if " " in name or (n == 1 and not name.islower()))
    system = "Moodle" if 2 * full > len(lines) else ""
    numbers = {found[2] for found in parts.values()}
    if any(one.system == "Canvas" and one.id in numbers for one in people):
        system = "Canvas"
    submissions = []
    for label, line in lines.items():
        name, number = parts[label].groups() if system and label in parts else (label, "")
        entries = [] if line.status == MISSING else [Entry((label,), (), bytes)]
        submissions.append(Submission(label, name, system if number else "", number, entries))
    rows = defaultdict(list)
    for one, label in match(submissions, people).items():
        rows[label].append(one)
    owners = {}
    for submission in submissions:
        members = rows[submission.student]
        if members or submission.entries or not people:  # or else their team has the row
            owners[submission.student] = Owner(
                submission.name,
                submission.system,
                submission.id,
                members,
                is_anonymous=submission.student.startswith("anon_"),
            )
    return owners


def _gradebook(path: Path, sheet: str, encoding: str | None) -> Gradebook | None:
    """Read the folder's filled gradebook. For Canvas, upload.csv shows the sheet's column."""
    books = [book for book in (path / "gradebook.csv", path / "gradebook.xlsx") if book.is_file()]
    if not books:
        return None
    title = None
    if (path / UPLOAD).is_file():
        with opened(path / UPLOAD, encoding) as tables:
            header = tables[0].rows[0]
            title = header[-1] if canvas.is_header([header], 0) else None
    try:
        with opened(max(books, key=lambda book: book.stat().st_mtime), encoding) as tables:
            return read_gradebook(tables, sheet, 1, title)
    except SheetError as error:
        raise SheetError(f"Grade {path} again, with its --gradebook, because of {error}") from None
