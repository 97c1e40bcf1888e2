"""The class's grades in the gradebook and in upload.csv, and what to know before importing it."""

from collections.abc import Collection, Mapping, Sequence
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


def fill(
    book: Gradebook,
    rows: Mapping[Person, str],
    grades: Sequence[Grade],
    points: float,
    held_back: Collection[str] = (),
) -> Filled:
    """`rows` says whose score each person gets. Students who are `held_back` are not uploaded."""
    earned = {grade.student: grade.score for grade in grades if grade.score is not None}
    scores = book.scaled({one: earned[rows[one]] for one in rows if rows[one] in earned}, points)
    sent = {one: score for one, score in scores.items() if rows[one] not in held_back}
    name, changes = f"gradebook{book.table.suffix}", book.changes(sent)
    notices = [
        f"In {name}, the column {book.title!r} is filled for {len(scores)} of "
        f"{len(book.people)} students, out of {number(book.maximum or points)} points.",
        f"Import {UPLOAD}, which holds {len(sent)} of these scores and nothing else. "
        f"Existing grades that it changes: {len(changes)}."
        if sent
        else f"{UPLOAD} holds no scores, so there is nothing to import.",
        *book.notes,
    ]
    flagged = {grade.student for grade in grades if grade.status == "review"}
    named = {
        "Left as they are": [f"{one.name} ({one.closed})" for one in book.people if one.closed],
        f"In {UPLOAD}, but still to review": [rows[one] for one in sent if rows[one] in flagged],
        f"Held back from {UPLOAD}": [rows[one] for one in scores if one not in sent],
    }
    for what, names in named.items():
        if names:
            notices.append(f"{what}: {'; '.join(dict.fromkeys(names))}.")
    return Filled({name: book.filled(scores), UPLOAD: book.upload(sent)}, changes, notices)
