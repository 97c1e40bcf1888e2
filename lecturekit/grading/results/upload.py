"""The class's grades in the gradebook and in upload.csv, and what to know before importing it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from lecturekit.grading.classlists.gradebook import Change, Gradebook
from lecturekit.grading.classlists.roster import Person
from lecturekit.grading.classlists.spreadsheets import number
from lecturekit.grading.results.grades import Grade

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
    """`rows` says whose score each person gets. Who waits for a mark by hand has none yet."""
    earned = {g.student: g.score for g in grades if g.score is not None and not g.is_excused}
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
    if waiting := sum(grade.waits for grade in grades):
        notices.append(f"Held back from both until they are marked by hand: {waiting}.")
    flagged = {grade.student for grade in grades if grade.status == "review"}
    excused = {grade.student for grade in grades if grade.is_excused}
    named = {
        f"Excused in overrides.csv, so not in {UPLOAD}": [
            one.name for one in rows if rows[one] in excused and not one.closed
        ],
        "Left as they are": [f"{one.name} ({one.closed})" for one in book.people if one.closed],
        f"In {UPLOAD}, but still to review": [rows[one] for one in scores if rows[one] in flagged],
    }
    for what, names in named.items():
        if names:
            notices.append(f"{what}: {'; '.join(dict.fromkeys(names))}.")
    files = {name: book.filled(scores), UPLOAD: book.upload(scores)}
    return Filled(files, changes, notices, bool(scores))
