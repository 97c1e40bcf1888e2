"""Work out the facts of class.json for a grading folder that an earlier release wrote."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from gradekit.errors import SheetError
from gradekit.grading.classlists import canvas, read_gradebook
from gradekit.grading.classlists.gradebook import Gradebook
from gradekit.grading.classlists.matching import match
from gradekit.grading.classlists.roster import Person
from gradekit.grading.classlists.spreadsheets import opened
from gradekit.grading.manual import log
from gradekit.grading.results import store
from gradekit.grading.results.class_record import Line, Owner, Record, Topic
from gradekit.grading.results.filled_gradebook import UPLOAD
from gradekit.grading.submissions.archives import Entry, list_entries
from gradekit.grading.submissions.documents import Unreadable, is_exam, read_document
from gradekit.grading.submissions.owners import Submission
from gradekit.stored import stored_json

NUMBERED = re.compile(r"(.+)_(\d+)")  # a label with a platform's id


def migrated(path: Path, sheet: str, lines: Mapping[str, Line], old: Record | None) -> Record:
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
    for marks in sorted(path.glob("results/[!.]*.json")):
        with suppress(SheetError), stored_json(marks, store.FORMAT) as stored:
            if results := stored["marks"]["results"]:
                return {one["name"]: Topic(float(one["points"])) for one in results}
    return {}


def _owners(people: list[Person], lines: Mapping[str, Line]) -> dict[str, Owner]:
    """Work out who is behind each row, from the rows' labels and the gradebook's people."""
    parts = {label: found for label in lines if (found := NUMBERED.fullmatch(label))}
    system = _platform(parts.values(), len(lines), people)
    submissions = []
    for label, line in lines.items():
        name, number = parts[label].groups() if system and label in parts else (label, "")
        entries = [] if line.status == "missing" else [Entry((label,), (), bytes)]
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


def _platform(numbered: Collection[re.Match[str]], students: int, people: list[Person]) -> str:
    """Tell from the `numbered` labels which learning platform the download came from, if any."""
    numbers = {found[2] for found in numbered}
    if any(one.system == "Canvas" and one.id in numbers for one in people):
        return "Canvas"
    names = Counter(found[1] for found in numbered)
    # Canvas's names are in lower case. `Student_1` and `Student_2` are no platform's.
    full = sum(n for name, n in names.items() if " " in name or (n == 1 and not name.islower()))
    return "Moodle" if 2 * full > students else ""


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
