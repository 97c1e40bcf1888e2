"""One grading folder as the term sees it: whose work each row is, and how it stands."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lecturekit.errors import SheetError
from lecturekit.grading.classlists import read_gradebook
from lecturekit.grading.classlists.canvas import NOT_ASSIGNED
from lecturekit.grading.classlists.matching import match
from lecturekit.grading.classlists.roster import Person
from lecturekit.grading.classlists.spreadsheets import opened
from lecturekit.grading.results import record, store
from lecturekit.grading.results.record import Line, Owner, Topic
from lecturekit.grading.submissions.archives import Entry
from lecturekit.grading.submissions.owners import Submission
from lecturekit.sheets.questions import check_format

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

    @property
    def state(self) -> str:
        closed = self.person.closed if self.person else ""
        is_unasked = closed == NOT_ASSIGNED and self.line.status == MISSING
        if self.owner.is_excused or closed == EXCUSED or is_unasked:
            return EXCUSED
        if self.line.status == MISSING and not self.owner.may_be_in_a_group:
            return MISSING
        return GRADED if self.line.status == GRADED else UNSETTLED

    @property
    def name(self) -> str:
        return self.person.name if self.person else self.owner.name


@dataclass
class Folder:
    title: str
    sheet: str
    most: float
    questions: dict[str, Topic]
    work: list[Work] = field(default_factory=list)


def read_folder(path: Path, title: str, notices: list[str]) -> Folder:
    if not (path / "run.json").is_file() or not (path / "grades.csv").is_file():
        raise SheetError(f"{path} is not the --out folder of a `lecturekit grade` that has ended.")
    lines = record.read_grades(path / "grades.csv", notices)
    source = path / "run.json"
    try:
        run = json.loads(source.read_bytes())
        check_format(run["format"], source, store.FORMAT)
        sheet = str(run["sheet"])
        notices += (f"{title}: {why}" for why in _out_of_date(path, run))
        if (source := path / record.RECORD).exists():
            questions, owners = record.read_record(source)
        else:
            questions, owners = _questions(path), _owners(_gradebook(path, sheet, notices), lines)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise SheetError(f"{source} is damaged. Delete it, and grade that sheet again.") from None
    folder = Folder(title, sheet, next(iter(lines.values())).most, questions)
    if strangers := sorted(lines.keys() ^ owners.keys()) if source.exists() else []:
        raise SheetError(
            f"{path / 'grades.csv'} has other students than its last run, such as "
            f"{strangers[0]!r}. Grade that sheet again, which keeps your edited file."
        )
    for label, owner in owners.items():
        members: list[Person | None] = [*owner.people] or [None]
        folder.work += (Work(title, label, lines[label], owner, one) for one in members)
    return folder


def _out_of_date(path: Path, run: Mapping[str, Any]) -> Iterator[str]:
    typed = path / "overrides.csv"
    now = store.digest(typed.read_bytes()) if typed.is_file() else None
    if run.get("overrides") == "":
        yield "its last run did not renew every file. Grade it again."
    elif run.get("overrides", now) != now:
        yield "overrides.csv has changed since the last run, and counts once you grade again."
    if store.digest((path / "grades.csv").read_bytes()) not in run["tables"].get("grades.csv", []):
        yield "grades.csv was edited, and is taken as it is. Edits last only in overrides.csv."


def _questions(path: Path) -> dict[str, Topic]:
    """With no class.json, the stored marks give the points, but no objectives."""
    for marks in sorted(path.glob("results/*.json")):
        with suppress(ValueError, LookupError, TypeError):
            if results := json.loads(marks.read_bytes())["marks"]["results"]:
                return {one["name"]: Topic(float(one["points"])) for one in results}
    return {}


def _owners(people: list[Person], lines: Mapping[str, Line]) -> dict[str, Owner]:
    """With no class.json, the labels and the filled gradebook tell who is who."""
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
        entries = [Entry((label,), (), bytes)] * (line.status != MISSING)
        submissions.append(Submission(label, name, system * bool(number), number, entries))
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


def _gradebook(path: Path, sheet: str, notices: list[str]) -> list[Person]:
    for book in filter(Path.is_file, [path / "gradebook.csv", path / "gradebook.xlsx"]):
        for title in None, sheet:  # a title that Canvas's file lacks still gives its people
            with suppress(SheetError), opened(book, None, notices) as tables:
                return read_gradebook(tables, sheet, 1, title).people
            if not title:
                notices.append(
                    f"{book} does not show which column is this sheet's, so excuses in it are not "
                    "known. Grade that sheet again, with its --gradebook."
                )
    return []
