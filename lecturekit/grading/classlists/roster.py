"""Who is in the class."""

import re
from dataclasses import dataclass, replace

from lecturekit.grading.classlists.spreadsheets import Row, Table, as_number, cell, find_header, key

NAMES = {"student", "students", "name", "names", "fullname", "studentname"}
FIRST, LAST = {"firstname", "givenname"}, {"lastname", "surname", "familyname"}
HANDLES = re.compile(
    r"(student|sis|user|sisuser|sislogin|login)?(id|idnumber|number|identifier)"
    r"|(user|login)(name)?|email(address)?"
)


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

    def with_handles(self, more: tuple[str, ...]) -> "Person":
        return replace(self, handles=(*dict.fromkeys([*self.handles, *more]),))


def read_roster(tables: list[Table]) -> list[Person]:
    """A table with a column of names or ids, or else a list with one student a line."""
    # A header of several columns is sought first, since a title may look like a header of one.
    if found := find_header(tables, lambda rows, i: _is_header(rows[i], columns=2)):
        rows, at = found[0].rows, found[1]
    elif found := find_header(tables, lambda rows, i: _is_header(rows[i], columns=1)):
        rows, at = _one_column(found[0]), found[1]
    else:
        found = find_header(tables, lambda rows, i: True)  # the first that holds anything
        rows, at = [["id"], *(_listed(found[0]) if found else [])], 0
    people = [person(rows[at], row) for row in rows[at + 1 :] if is_student(rows[at], row)]
    if not (people := [one for one in people if one.name]):
        raise ValueError("it names no students.")
    return people


def person(header: Row, row: Row) -> Person:
    """The student in one row of a table."""
    facts = [(key(title), cell(row, j)) for j, title in enumerate(header) if cell(row, j)]
    handles = tuple(whole(text) for title, text in facts if HANDLES.fullmatch(title))
    full, first, last = (
        [text for title, text in facts if title in t] for t in (NAMES, FIRST, LAST)
    )
    name = " ".join(first[:1] + last[:1] if first or not full else full[:1] + last[:1])
    return Person(name or (handles[0] if handles else ""), handles)


def is_student(header: Row, row: Row) -> bool:
    """Not empty, a repeated header, a comment, a total, or one of Canvas's own rows."""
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
    """An id as it was before a spreadsheet took it for a number."""
    return re.sub(r"^'?(\d+)[.,]0+$|^'(\d+)$", r"\1\2", text)


def _is_header(row: Row, columns: int) -> bool:
    known = any(t in NAMES | FIRST | LAST or HANDLES.fullmatch(t) for t in map(key, row))
    return known and sum(map(bool, row)) >= columns


def _listed(table: Table) -> list[Row]:
    rows = [row for row in _one_column(table) if is_student([], row)]
    for [name] in rows:
        ends_in_a_number = "," in name and as_number(name.rpartition(",")[2].strip())
        if ends_in_a_number or re.search(r"[;\t|]|,.*[,@]", name):
            raise ValueError(
                f"it has several columns, as in {name!r}. Head the one that names the "
                "students `name`, `student`, `id` or `email`."
            )
    return rows


def _one_column(table: Table) -> list[Row]:
    """Each line as one cell, since a comma may be part of a name."""
    return [[", ".join(filter(None, row)).strip(";\t")] for row in table.rows]
