"""The tasks that a marker has to look at, and their state and score according to the log."""

import json
from dataclasses import dataclass, field

from gradekit.grading.manual.log import Current, Entry, differ
from gradekit.grading.results.grades import UNMARKED

WAITS = {  # the states in which a student gets no total
    "open": UNMARKED,
    "started": "Its mark by hand is begun, and not confirmed.",
    "changed": "It, or its rubric, has changed since it was marked by hand.",
    "conflict": "Two marks by hand differ.",
    "disputed": "Two markers gave a rubric item of it different points.",
}


@dataclass(frozen=True)
class Mark:
    seen: str = ""  # the digest of what the marker saw
    items: list[str] = field(default_factory=list)
    score: float | None = None  # typed, in place of the items' sum or of the automatic score
    comment: str = ""
    done: bool = False


@dataclass(frozen=True)
class Item:
    text: str
    points: float
    in_the_sheet: float
    about: str
    entries: list[Entry]  # the log's entries that change its points


@dataclass(frozen=True)
class Standing:
    """A task's state and score, according to the log."""

    state: str  # one of WAITS, or "marked", "blank" or "overridden"
    score: float | None = None
    mark: Mark = Mark()
    applied: list[Item] = field(default_factory=list)


@dataclass(frozen=True)
class Task:
    """A written answer or a flagged answer. If `question` is TOTAL, a flagged submission."""

    student: str
    question: str
    points: float
    seen: str  # the digest of the answer
    automatic: float | None = None
    is_blank: bool = False
    is_overridden: bool = False

    @property
    def about(self) -> str:
        return about(self.question, self.student)

    def standing(self, rubric: list[Item], current: Current) -> Standing:
        entries = current.get(self.about, [])
        mark = Mark(**entries[0].value) if entries and not differ(entries) else Mark()
        applied = [item for item in rubric if item.text in mark.items]
        score = self.score(mark, rubric) if entries else self.automatic
        if self.is_overridden:
            state = "overridden"
        elif not entries:
            state = "blank" if self.is_blank else "open"
        elif differ(entries):
            state = "conflict"
        elif mark.seen != self.seen or len(applied) < len(mark.items) or (score or 0) > self.points:
            state = "changed"
        elif any(differ(item.entries) for item in applied):
            state = "disputed"
        else:
            state = "marked" if mark.done else "started"
        return Standing(state, score, mark, applied)

    def score(self, mark: Mark, rubric: list[Item]) -> float | None:
        """Return a mark's score. A rubric that has only deductions counts down from full marks."""
        if mark.score is not None:
            return mark.score
        if not rubric:
            return self.automatic
        start = self.points if all(item.in_the_sheet <= 0 for item in rubric) else 0
        earned = start + sum(item.points for item in rubric if item.text in mark.items)
        return round(min(max(earned, 0), self.points), 6)


def rubric_of(question: str, in_the_sheet: dict[str, float], current: Current) -> list[Item]:
    """Return the rubric with markers' changes, which hold until the sheet changes the item."""
    items = []
    for text, points in in_the_sheet.items():
        entries = current.get(matter := about(question, text, float(points)), [])
        items.append(Item(text, entries[0].value if entries else points, points, matter, entries))
    return items


def about(*parts: str | float) -> str:
    """Return the log's key for a mark (question, student) or an item (question, text, points)."""
    return json.dumps(parts)
