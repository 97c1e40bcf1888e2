"""Who is in the class."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from gradekit.grading.classlists.spreadsheets import (
    Row,
    Table,
    as_number,
    cell,
    find_header,
    key,
    words,
)

# Column titles, as `key` spells them. Beside a first name, a column of NAMES holds the last name.
NAMES = {"student", "students", "name", "names", "fullname", "studentname", "nom", "nombre", "nome"}
FIRST = {"first", "firstname", "givenname", "forename", "vorname", "prénom", "prenom"}
LAST = {
    *("last", "lastname", "surname", "familyname", "nachname", "familienname", "nomdefamille"),
    *("apellido", "apellidos", "cognome", "sobrenome"),
}
HANDLES = re.compile(
    r"(student|sis|user|sisuser|sislogin|login)?(id|idnumber|number|identifier)"
    r"|(user|login)(name)?|email(address|adresse)?|matrikel(nummer|nr)"
)
HEADER_ADVICE = "Give it a header such as `name`, `first name,last name`, `id` or `email`."


@dataclass(frozen=True)
class Person:
    name: str
    handles: tuple[str, ...] = ()  # ids, logins and addresses
    system: str = ""  # "Canvas" or "Moodle"
    id: str = ""  # in that system
    row: int = 0
    team: str = ""
    closed: str = ""  # why their cell in the gradebook must stay as it is
    concern: str = ""  # why a person should look at what they handed in
    late: str = ""  # in the platform's words
    grade: str = ""  # what their cell in the gradebook holds already

    def with_handles(self, more: tuple[str, ...]) -> "Person":
        return replace(self, handles=(*dict.fromkeys([*self.handles, *more]),))


def read_roster(tables: list[Table], notices: list[str]) -> list[Person]:
    """Read a table with columns of names or ids, or else a list with one student a line."""
    # A header of several columns is sought first, since a title may look like a header of one.
    if found := find_header(tables, lambda rows, i: _is_header(rows[i], columns=2)):
        header, *rows = found[0].rows[found[1] :]
    elif found := find_header(tables, lambda rows, i: _is_header(rows[i], columns=1)):
        header, *rows = _one_column(found[0])[found[1] :]
    else:
        found = find_header(tables, lambda rows, i: True)  # the first that holds anything
        header, rows = [], _listed(found[0]) if found else []
    people = [person(header or ["id"], row) for row in rows if is_student(header, row)]
    if not (people := [one for one in people if one.name]):
        raise ValueError("it names no students.")
    for one, count in Counter(people).items():
        if count > 1 and " " in one.name and {*one.handles} <= {one.name}:
            raise ValueError(
                f"it lists {one.name!r} twice. Delete one row, or, if they are two students, add "
                "a column `id` or `email`."
            )
    if header:
        used = ", ".join(filter(_is_known, header))
        ignored = ", ".join(title for title in header if title and not _is_known(title))
        notices.append(f"Columns read from the roster: {used}. Ignored: {ignored or 'none'}.")
    else:
        notices.append(f"The roster has no header, so its first student is {people[0].name!r}.")
    return people


def person(header: Row, row: Row) -> Person:
    """Read the student in one row of a table."""
    facts = [(key(title), cell(row, j)) for j, title in enumerate(header) if cell(row, j)]
    handles = tuple(whole(text) for title, text in facts if HANDLES.fullmatch(title))
    full, first, last = (
        next((text for title, text in facts if title in titles), "")
        for titles in (NAMES, FIRST, LAST)
    )
    if first and last:
        name = f"{first} {last}"
    elif {*words(first or last)} < {*words(full)}:  # the full name has that part already
        name = full
    else:
        name = " ".join(filter(None, [first, full, last]))
    return Person(name or (handles[0] if handles else ""), handles)


def is_student(header: Row, row: Row) -> bool:
    """Tell a student's row from a blank, a header, a comment, a total and Canvas's own rows."""
    first, *rest = [*filter(None, row)] or ["#"]
    if row == header or first.startswith(("#", "```")):
        return False
    one = person(header, row)
    if {"pointspossible", "studenttest", "teststudent"} & {*map(key, [*row[:3], one.name])}:
        return False
    is_sum = key(first) == "sum" and rest and set(one.handles) <= {first}  # also a surname
    is_total = is_sum or key(first) in ("total", "totals")
    return not is_total or any(re.search(r"[^\W\d]", text) for text in rest)


def whole(text: str) -> str:
    """Return an id as it was before a spreadsheet took it for a number."""
    return re.sub(r"^'?(\d+)[.,]0+$|^'(\d+)$", r"\1\2", text)


def _is_known(title: str) -> bool:
    return key(title) in NAMES | FIRST | LAST or bool(HANDLES.fullmatch(key(title)))


def _is_header(row: Row, columns: int) -> bool:
    known = [key(title) for title in row if _is_known(title)]
    is_a_surname = known in (["first"], ["last"])
    return bool(known) and not is_a_surname and sum(map(bool, row)) >= columns


def _listed(table: Table) -> list[Row]:
    """Return the lines of a roster with no header, and refuse one that has several columns."""
    rows = {i: row for i, row in enumerate(_one_column(table)) if is_student([], row)}
    for i, [name] in rows.items():
        ends_in_a_number = "," in name and as_number(name.rpartition(",")[2].strip())
        if table.has_columns(i) or ends_in_a_number or re.search(r"[;\t|]|,.*[,@]", name):
            raise ValueError(
                f"it has several columns, as in {name!r}, and no known header. {HEADER_ADVICE}"
            )
    return [*rows.values()]


def _one_column(table: Table) -> list[Row]:
    """Return each line as one cell, since a comma may be part of a name."""
    return [[", ".join(filter(None, row)).strip(";\t")] for row in table.rows]
