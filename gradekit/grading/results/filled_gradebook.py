"""The class's grades in the gradebook and in upload.csv, and what to know before importing it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from gradekit.grading.classlists.gradebook import Change, Gradebook
from gradekit.grading.classlists.roster import Person
from gradekit.grading.classlists.spreadsheets import number
from gradekit.grading.results.grades import Grade

UPLOAD = "upload.csv"


@dataclass
class Filled:
    files: dict[str, bytes] = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)  # to grades that the gradebook has
    notices: list[str] = field(default_factory=list)
    has_scores: bool = False


def fill(
    book: Gradebook,
    rows: Mapping[Person, str],
    grades: Sequence[Grade],
    points: float,
) -> Filled:
    """Fill in the settled scores. `rows` gives each person's label in grades.csv."""
    settled = (g for g in grades if not g.is_unsettled and not g.is_excused)
    earned = {g.student: g.score for g in settled if g.score is not None}
    scores = book.scaled({one: earned[rows[one]] for one in rows if rows[one] in earned}, points)
    name, changes = f"gradebook{book.table.suffix}", book.changes(scores)
    notices = [
        f"In {name}, the column {book.title!r} is filled for {len(scores)} of "
        f"{len(book.people)} students, out of {number(book.maximum or points)} points.",
        f"{UPLOAD} holds these scores and nothing else. "
        f"Existing grades that it changes: {len(changes)}."
        if scores
        else f"{UPLOAD} holds no scores, so there is nothing to import.",
        *book.notes,
    ]
    excused = {grade.student for grade in grades if grade.is_excused}
    named = {
        f"Excused in overrides.csv, so not in {UPLOAD}": [
            one.name for one in rows if rows[one] in excused and not one.closed
        ],
        "Left as they are": [f"{one.name} ({one.closed})" for one in book.people if one.closed],
    }
    for what, names in named.items():
        if names:
            notices.append(f"{what}: {'; '.join(dict.fromkeys(names))}.")
    files = {name: book.filled(scores), UPLOAD: book.upload(scores)}
    return Filled(files, changes, notices, bool(scores))
