"""Each student's total, who is falling behind, and how far the class has got on each objective."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import mean

from gradekit.grading.term.folders import GRADED, MISSING, UNSETTLED, Folder
from gradekit.grading.term.people import Student

UNKNOWN = "unknown"  # whether another row is theirs
MASTERED = 0.7  # of an objective's points
RECENT, LOW, FALL = 3, 0.5, 0.25  # the last sheets, a low share on them, and a steep fall to them


@dataclass
class Cell:
    folder: Folder
    weight: float
    state: str
    score: float | None = None
    is_late: bool = False
    is_dropped: bool = False

    @property
    def share(self) -> float:
        return (self.score or 0) / self.folder.most

    @property
    def is_settled(self) -> bool:
        """It has a score, or counts as 0."""
        return self.state in (GRADED, MISSING)


@dataclass
class Total:
    student: Student
    cells: list[Cell]
    score: float  # of the sheets that count, in the weights' units
    most: float

    @property
    def is_final(self) -> bool:
        """Whether nothing is left to settle. A sheet with no weight cannot change the total."""
        is_open = any(c.state in (UNSETTLED, UNKNOWN) and c.weight for c in self.cells)
        return not is_open and not self.student.may_be_two

    @property
    def percent(self) -> float | None:
        return 100 * self.score / self.most if self.most else None

    def count(self, *states: str) -> int:
        return sum(cell.state in states for cell in self.cells)

    def weakest(self, objectives: Sequence["Objective"]) -> list["Objective"]:
        """Return the student's two weakest objectives. Of equally weak ones, take the latest."""
        own = [one for one in reversed(objectives) if self.student in one.below]
        return sorted(own, key=lambda one: one.shares[self.student])[:2]

    @property
    def trouble(self) -> str:
        """Why they are falling behind, if they are. Dropped sheets count here."""
        settled = [cell for cell in self.cells if cell.is_settled]
        size = min(RECENT, (len(settled) + 1) // 2)
        earlier, recent = settled[:-size], settled[-size:]
        if not settled:
            return ""
        if len(settled) > 1 and all(cell.state == MISSING for cell in settled[-2:]):
            return "Nothing handed in for the last two sheets"
        now = mean(cell.share for cell in recent)
        lately = f"{now:.0%} on the last {f'{size} sheets' if size > 1 else 'sheet'}"
        if earlier and (before := mean(cell.share for cell in earlier)) - now >= FALL - 1e-9:
            return f"{lately}, down from {before:.0%}" if now < MASTERED else ""
        return lately if now < LOW else ""


@dataclass(frozen=True)
class Objective:
    folder: Folder
    text: str
    questions: list[str]
    shares: dict[Student, float]  # of its points, for those whose work is graded

    @property
    def share(self) -> float:
        return mean(self.shares.values())

    @property
    def is_weak(self) -> bool:
        return self.share < MASTERED - 1e-9

    @cached_property
    def below(self) -> set[Student]:
        return {student for student, share in self.shares.items() if share < MASTERED - 1e-9}


def total(
    student: Student,
    folders: Sequence[Folder],
    weights: Sequence[float],
    drop: int,
    droppable: Collection[str],
) -> Total:
    """Add up a student's sheets, without the `drop` lowest of those whose titles are `droppable`.

    Missing work counts as 0. Excused and unsettled work does not count, and is not dropped.
    """
    cells = []
    for folder, weight in zip(folders, weights, strict=True):
        cell = Cell(folder, weight, MISSING)
        if work := student.work.get(folder.title):
            score = work.score if work.state == GRADED else None
            cell = Cell(folder, weight, work.state, score, bool(work.owner.late))
        if cell.state == MISSING and folder.title in student.unknown:
            cell.state = UNKNOWN
        cells.append(cell)
    counted = [cell for cell in cells if cell.is_settled and cell.weight]
    lowest = [cell for cell in counted if cell.folder.title in droppable]
    lowest.sort(key=lambda cell: (round(cell.share, 9), -cell.weight))
    for cell in lowest[: min(drop, len(counted) - 1)]:  # one sheet always stays
        cell.is_dropped = True
    kept = [cell for cell in counted if not cell.is_dropped]
    return Total(student, cells, sum(c.share * c.weight for c in kept), sum(c.weight for c in kept))


def objectives(folder: Folder, students: Sequence[Student]) -> Iterator[Objective]:
    """Yield the sheet's objectives, with each student's share of their points.

    A question with no objective stands for itself. One that a `*` row has scored is left out.
    """
    groups = defaultdict[str, dict[str, float]](dict)
    for name, topic in folder.questions.items():
        if not topic.is_set_for_all:
            unnamed = f"objective {topic.objective}" if topic.objective else f"question `{name}`"
            groups[topic.aim or unnamed][name] = topic.points
    graded = {
        student: work.line.scores
        for student in students
        if (work := student.work.get(folder.title)) and work.state == GRADED
    }
    for text, points in groups.items():
        shares = {
            student: sum(scores[name] for name in asked) / sum(points[name] for name in asked)
            for student, scores in graded.items()
            if (asked := points.keys() & scores.keys())
        }
        if shares:
            yield Objective(folder, text, [*points], shares)
