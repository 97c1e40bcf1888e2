"""Read a grading folder for the term's totals: whose work each row is, and its state."""

from dataclasses import dataclass
from pathlib import Path

from gradekit.errors import SheetError
from gradekit.files import has_digest
from gradekit.grading.classlists import canvas
from gradekit.grading.classlists.moodle import LOCKED
from gradekit.grading.classlists.roster import Person
from gradekit.grading.classlists.spreadsheets import as_number
from gradekit.grading.manual import log
from gradekit.grading.results import class_record as record
from gradekit.grading.results import store
from gradekit.grading.results.class_record import Line, Owner, Topic
from gradekit.grading.term.older_folders import migrated
from gradekit.stored import stored_json

GRADED, MISSING, EXCUSED, UNSETTLED = "graded", "missing", "excused", "unsettled"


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
    if not has_digest((path / "grades.csv").read_bytes(), *written):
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
        facts = migrated(path, sheet, lines, facts)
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
    if overrides and not (typed.is_file() and has_digest(typed.read_bytes(), overrides)):
        return "overrides.csv has changed since the last run"
    if (path / log.INDEX).is_file():
        marks = {*log.ids(log.Log(path).current())}
        with stored_json(path / log.INDEX, log.FORMAT) as index:
            if marks != {*index["counted"]}:
                return "marks were made by hand after the last run"
    return ""
