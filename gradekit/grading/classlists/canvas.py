"""Canvas's gradebook: a column for each assignment, and a row with the points possible."""

import re
from dataclasses import replace

from gradekit.grading.classlists.gradebook import Gradebook, grade_in, maximum
from gradekit.grading.classlists.roster import Person, is_student, person, whole
from gradekit.grading.classlists.spreadsheets import Row, Table, as_number, cell, key, words

ASSIGNMENT = re.compile(r"(.*) \(\d+\)", re.DOTALL)  # Canvas's title for one that exists
IDENTITY = [
    *("student", "lastname", "firstname", "id"),
    *("sisuserid", "sisloginid", "integrationid", "rootaccount", "section"),
]
COMPUTED = re.compile(r"(current|final|override)(score|points|grade)$")
ANY_SHEET = {"sheet", "exercise", "exercises", "homework", "hw", "assignment", "lab", "week"}
NOT_ASSIGNED = "N/A: not assigned, or graded anonymously"
CLOSED = {"ex": "excused", "excused": "excused", "na": NOT_ASSIGNED}


def is_header(rows: list[Row], at: int) -> bool:
    keys = {*map(key, rows[at])}
    return {"student", "id"} <= keys or {"lastname", "firstname", "id", "section"} <= keys


def read(table: Table, at: int, sheet: str, points: float, title: str | None) -> Gradebook:
    """Read a gradebook whose header is row `at`, and add the sheet's column if it has none."""
    header, body = table.rows[at], [*enumerate(table.rows)][at + 1 :]
    keys, people = [*map(key, header)], _people(header, body)
    possible = _row_of_maxima(body, people[0].row)
    maxima = [] if possible is None else table.rows[possible]
    column, notes = _column(header, maxima, [table.rows[one.row] for one in people], sheet, title)
    if column is None:
        column, title = max(len(row) for row in table.rows[at:]), title or sheet
        for i, row in body:
            if sum(map(bool, row)) > 1 or i == possible:
                table.put(i, column, points if i == possible else "")
        table.put(at, column, title)
        notes.append(f"The gradebook has no {title!r}, so Canvas will offer a new assignment.")
        most: float | None = points
    else:
        title, stated = header[column], cell(maxima, column)
        most = None if not stated else 0 if as_number(stated) == 0 else maximum(stated)
    if not most:
        notes.append("It states no Points Possible above 0, so nothing was scaled.")
    grades = {one: grade_in(table.rows[one.row], column) for one in people}
    people = [replace(one, grade=g, closed=CLOSED.get(key(g), "")) for one, g in grades.items()]
    identity = [keys.index(name) for name in IDENTITY if name in keys]
    head: list[list[str | float]] = [[*(header[j] for j in identity), title]]
    if most is not None:
        head.append(["    Points Possible", *[""] * (len(identity) - 1), most])
    return Gradebook(table, people, column, title, most, [*identity, column], head, notes)


def _row_of_maxima(body: list[tuple[int, Row]], first_student: int) -> int | None:
    """Find the row `Points Possible`. In another language, it has numbers above the students."""
    labelled = [i for i, row in body if "pointspossible" in map(key, row)]
    with_numbers = [i for i, row in body if i < first_student and any(map(as_number, row))]
    return next(iter(labelled + with_numbers), None)


def _column(
    header: Row, maxima: Row, rows: list[Row], sheet: str, title: str | None
) -> tuple[int | None, list[str]]:
    """Choose the column to fill, or None for a new one. Also return notices on that choice."""
    own = {  # assignments and notes
        j: text
        for j, text in enumerate(header)
        if text and key(text) not in IDENTITY and not COMPUTED.search(key(text))
    }
    column = _named(own, title or sheet)
    if column is None and title and key(title) in {*map(key, header)} - {*map(key, own.values())}:
        raise ValueError(f"the column {title!r} is Canvas's own, and takes no scores.")
    if column is not None or title or not own:
        return column, []
    column = _likely(own, sheet, maxima)
    if column is None:
        cause = "the titles do not show which one is this sheet's"
    elif any(grade_in(row, column) for row in rows):
        cause = f"the likeliest, {header[column]!r}, is not empty"
    else:
        return column, [f"{header[column]!r} was taken as it is empty. If wrong, give --column."]
    raise ValueError(
        f"no column is named {sheet}, and {cause}. Say with --column which to fill: "
        f"{', '.join(map(repr, own.values()))}, or a new title."
    )


def _people(header: Row, body: list[tuple[int, Row]]) -> list[Person]:
    keys, people = [*map(key, header)], []
    for i, row in body:
        if not is_student(header, row) or not (number := whole(cell(row, keys.index("id")))):
            continue
        if not number.isdigit():
            raise ValueError(f"row {i + 1} has the ID {number!r}, which is not Canvas's.")
        if any(row[len(header) :]):
            raise ValueError(f"row {i + 1} has more cells than the header.")
        one = replace(person(header, row), system="Canvas", id=number, row=i)
        if "student" not in keys:  # in the order of Canvas's file names
            last, first = (cell(row, keys.index(name)) for name in ("lastname", "firstname"))
            one = replace(one, name=f"{last}, {first}")
        people.append(one)
    if not people:
        raise ValueError("it has no students.")
    return people


def _named(columns: dict[int, str], title: str) -> int | None:
    """Find the column with this title, with or without Canvas's number."""
    fits = [j for j, text in columns.items() if words(title) in (words(text), _bare(text))]
    if len(fits) > 1:
        choices = ", ".join(repr(columns[j]) for j in fits)
        raise ValueError(f"say with --column which to fill: {choices}, or a new title.")
    return fits[0] if fits else None


def _likely(columns: dict[int, str], sheet: str, maxima: Row) -> int | None:
    """Find a title like `Sheet 2: Impurity` (not `Impurity essay`), or the only assignment."""

    def telling(found: list[str]) -> set[str]:
        return {word.lstrip("0") for word in found} - ANY_SHEET

    wanted = telling(words(sheet))
    topic = {word for word in wanted if not word.isdigit()} or wanted
    alike = [j for j, text in columns.items() if topic <= telling(_bare(text)) <= wanted]
    graded = [
        j for j, text in columns.items() if ASSIGNMENT.fullmatch(text) or as_number(cell(maxima, j))
    ]
    fits = alike or graded
    return fits[0] if len(fits) == 1 else None


def _bare(title: str) -> list[str]:
    match = ASSIGNMENT.fullmatch(title)
    return words(match[1] if match else title)
