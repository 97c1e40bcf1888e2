"""Who is in the class, and which submission is whose."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from lecturekit.grading.classlists.spreadsheets import Row, Table, as_number, cell, find_header, key
from lecturekit.grading.submissions.owners import Submission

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
    first = next(filter(None, row), "#")
    others = {"pointspossible", "studenttest", "teststudent", "total", "totals", "sum"}
    is_remark = first.startswith(("#", "```"))
    return row != header and not is_remark and not others & {*map(key, row[:3])}


def whole(text: str) -> str:
    """An id as it was before a spreadsheet took it for a number."""
    return re.sub(r"^'?(\d+)[.,]0+$|^'(\d+)$", r"\1\2", text)


def match(submissions: Sequence[Submission], people: Sequence[Person]) -> dict[str, Person]:
    """Each student's person, where there is no doubt. Within one system only the id counts."""
    by_id, by_word = defaultdict(list), defaultdict(list)
    for one in people:
        by_id[one.system, one.id].append(one)
        words = {*map(key, one.handles), *(key(h.partition("@")[0]) for h in one.handles)}
        for word in (words | _spellings(one.name.partition("@")[0])) - {""}:
            by_word[word].append(one)
    claims = defaultdict(list)
    for submission in submissions:
        if submission.system and submission.system == (people[0].system if people else ""):
            fits = by_id[submission.system, submission.id]
        else:
            number = submission.id if submission.system == "Canvas" else ""  # Moodle's is private
            clues = number, key(submission.name), _in_order(submission.name)
            fits = next(filter(None, map(by_word.get, clues)), [])
        if len(set(fits)) == 1:
            claims[fits[0]].append(submission)
    rivals = {one: [s for s in found if s.entries] or found for one, found in claims.items()}
    return {found[0].student: one for one, found in rivals.items() if len(found) == 1}


def absent(
    submissions: Sequence[Submission], people: Sequence[Person], matched: dict[str, Person]
) -> list[Submission]:
    """An empty submission for each person who has none, labelled as theirs would have been."""
    present, taken, empty = set(matched.values()), {one.student for one in submissions}, []
    in_system = any(one.system for one in submissions)
    for one in dict.fromkeys(one for one in people if one not in present):
        label = key(one.name) if one.system == "Canvas" else one.name
        label = f"{label}_{one.id}" if in_system and one.system else one.name
        if label in taken:
            label = f"{one.name} ({one.handles[0] if one.handles else 'on the list'})"
        if label not in taken:
            taken.add(label)
            empty.append(Submission(label, one.name, one.system, one.id))
    return empty


def _spellings(name: str) -> set[str]:
    """`Jane Doe` is also `Doe, Jane`, and Canvas's `doejane`."""
    words = re.split(r"[\s,.]+", name)
    turns = (words[i:] + words[:i] for i in range(len(words)))
    return {_in_order(name), *(key("".join(turn)) for turn in turns)}


def _in_order(name: str) -> str:
    return "".join(sorted(map(key, re.split(r"[\s,._-]+", name))))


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
