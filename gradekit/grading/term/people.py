"""Join each student's rows across the sheets. Rows are never joined on a guess."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from gradekit.errors import SheetError
from gradekit.grading.classlists.matching import index_by, resembles, spellings
from gradekit.grading.classlists.roster import Person
from gradekit.grading.classlists.spreadsheets import key
from gradekit.grading.results.grades import listing
from gradekit.grading.term.folders import MISSING, Folder, Work

Clue = tuple[str, str]  # its kind, and its value
LASTING = ("--same", "Canvas")  # kinds of which nobody has two
SHOWN = ("email", "login", "Canvas")
KINDS = (*LASTING, *SHOWN)
SAME = "Grade with a class list that has emails or logins, or join their rows with --same."
ONE_LIST = "Grade one of the sheets again with a --gradebook or a --roster."
ALONE = "Join each to its student with --same, or name it alone in a --same if it is nobody else's."


@dataclass(eq=False)
class Student:
    work: dict[str, Work]  # by the folder's title
    ids: set[Clue]
    is_by_name: bool = False
    unknown: set[str] = field(default_factory=set)  # folders in which another row may be theirs
    notes: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        """As a class list has it, if one does."""
        return max(self.work.values(), key=lambda work: bool(work.person)).name

    @property
    def id(self) -> str:
        known = (value for shown in SHOWN for kind, value in sorted(self.ids) if kind == shown)
        return next(known, next(iter(self.work.values())).label)

    @property
    def may_be_two(self) -> bool:
        """Whether only a name joins their rows, and no class list shows that it is unique."""
        return self.is_by_name and not any(work.person for work in self.work.values())

    def has_work(self, title: str) -> bool:
        return title in self.work and self.work[title].state != MISSING

    def values(self, kind: str) -> set[str]:
        return {value for own, value in self.ids if own == kind}

    def is_not(self, other: "Student", kinds: Iterable[str]) -> bool:
        """Tell whether both are on one sheet, or differ in one of these `kinds` of id."""
        pairs = ((self.values(kind), other.values(kind)) for kind in kinds)
        differs = any(own and theirs and not own & theirs for own, theirs in pairs)
        return differs or not self.work.keys().isdisjoint(other.work)


def find_students(
    folders: Sequence[Folder], same: Sequence[Sequence[str]], notices: list[str]
) -> list[Student]:
    """Join the rows by --same, then by ids, then by files' names, and last by unique names."""
    students = [Student({one.title: one}, {*_ids(one)}) for f in folders for one in f.work]
    for count, labels in enumerate(same):
        students = _declared(students, labels, count)
    students = _merged(students, lambda one: one.ids, LASTING)
    students = _merged(students, _labels, KINDS)
    students = _by_name(students)
    for group in _groups(students, _spellings):
        for one, other in combinations(group, 2):
            if not one.is_not(other, LASTING):
                one.unknown |= other.work.keys()
                other.unknown |= one.work.keys()
    namesakes = [one for one in students if one.unknown]
    _tell(namesakes, "Namesakes who cannot be told apart, and have no total", SAME, notices)
    for one in students:
        one.work = {f.title: one.work[f.title] for f in folders if f.title in one.work}
    _strays([one for one in students if not one.unknown], folders, notices)
    doubtful = [one for one in students if one.may_be_two]
    _tell(doubtful, "Joined by a name that two could share, so with no total", ONE_LIST, notices)
    if count := sum(one.is_by_name for one in students) - len(doubtful):
        notices.append(f"Matched by their name alone, which nobody else has: {count}.")
    return sorted(students, key=lambda one: (one.name.casefold(), one.id))


def _ids(work: Work) -> Iterator[Clue]:
    """Yield the ids that last all term. Moodle's own number belongs to one assignment only."""
    owner, person = work.owner, work.person
    if person and person.system == "Canvas":
        yield "Canvas", person.id
    elif owner.system == "Canvas" and not owner.is_anonymous:
        yield "Canvas", owner.id
    elif owner.system == "Blackboard":
        yield "login", owner.name.casefold()
    elif owner.system == "Brightspace":
        yield "number", f"{owner.id} {key(owner.name)}"
    for handle in person.handles if person else ():
        if "@" in handle:
            yield "email", handle.casefold()
        elif person and person.id and handle.endswith(person.id) and person.system == "Moodle":
            continue
        elif handle.isdigit():  # which may be a list's own count
            yield "number", f"{handle} {key(work.name)}"
        elif key(handle) not in ("", "na", "none") and " " not in handle:
            yield "login", handle.casefold()


def _is_named(work: Work) -> bool:
    person = work.person
    is_blind = person and person.system == "Moodle" and person.name.endswith(person.id)
    return not (is_blind or work.owner.is_anonymous or work.name == "Participant")


def _labels(student: Student) -> Iterator[Clue]:
    """Yield the files' names and the logins, since a file may be named after a login."""
    for work in filter(_is_named, student.work.values()):
        is_own = work.line.status != MISSING or not work.person
        if work.owner.system != "Moodle" and is_own and len(work.owner.people) < 2:
            yield "label", work.label.casefold()
    for handle in student.values("login") | student.values("email"):
        yield "label", handle.partition("@")[0]


def _names(student: Student) -> Iterator[Clue]:
    return (("name", key(work.name)) for work in student.work.values() if _is_named(work))


def _spellings(student: Student) -> Iterator[Clue]:
    """Yield each spelling of the name, since `Jane Doe` on Moodle is `doejane` on Canvas."""
    named = filter(_is_named, student.work.values())
    return (("name", text) for work in named for text in spellings(work.name))


def _by_name(students: list[Student]) -> list[Student]:
    """Join students by name, unless two people are known to have that name in any spelling."""
    taken = set()
    for group in _groups(students, _names):
        if any(one.is_not(other, KINDS) for one, other in combinations(group, 2)):
            taken |= {*_spellings(group[0])}
    namesakes = [one for one in students if taken & {*_spellings(one)}]
    rest = [one for one in students if one not in namesakes]
    for clues in _names, _spellings:
        rest = _merged(rest, clues, KINDS, by_name=True)
    return rest + namesakes


def _groups(
    students: Iterable[Student], clues: Callable[[Student], Iterable[Clue]]
) -> list[list[Student]]:
    """Return the groups of students who share a clue, each in the order of `students`."""
    order = {student: at for at, student in enumerate(students)}
    found = index_by(order, clues)
    shared = (clue for clue in sorted(found) if clue[1] and len(found[clue]) > 1)
    return [sorted(found[clue], key=order.__getitem__) for clue in shared]


def _merged(
    students: list[Student],
    clues: Callable[[Student], Iterable[Clue]],
    kinds: Sequence[str],
    by_name: bool = False,
) -> list[Student]:
    """Join students who share a clue, unless they are on one sheet or their ids differ."""
    into: dict[Student, Student] = {}

    def now(student: Student) -> Student:
        return now(into[student]) if student in into else student

    def are_two(one: Student, other: Student) -> bool:
        # One platform spells a name in one way, so on it Li Wei is not Wei Li.
        is_turned = clues is _spellings and _systems(one) & _systems(other)
        return bool(is_turned) or one.is_not(other, kinds)

    for found in _groups(students, clues):
        first, *others = group = [*dict.fromkeys(map(now, found))]
        if not any(are_two(*pair) for pair in combinations(group, 2)):
            for other in others:
                first.work, first.ids = first.work | other.work, first.ids | other.ids
                first.is_by_name |= by_name or other.is_by_name
                into[other] = first
    return [student for student in students if student not in into]


def _systems(student: Student) -> set[str]:
    return {work.owner.system for work in student.work.values()} - {""}


def _declared(students: list[Student], labels: Sequence[str], count: int) -> list[Student]:
    """Join the rows of one --same. Work takes the place of a `missing` on the same sheet."""
    joined = Student({}, {("--same", str(count))})
    for label in dict.fromkeys(labels):
        found = [
            one
            for one in students
            if not one.values("--same")
            and any(label in (w.label, f"{w.title}/{w.label}") for w in one.work.values())
        ]
        if len(found) != 1:
            why = f"fits {len(found)} rows" if found else "is in no grades.csv, or given twice"
            raise SheetError(f"--same: {label!r} {why}. Name one student, as in FOLDER/STUDENT.")
        [(title, work)] = found[0].work.items()
        both = sorted([work, joined.work.get(title, work)], key=lambda one: one.state == MISSING)
        if both[0] is not both[1] and both[1].state != MISSING:
            raise SheetError(
                f"--same: {both[0].label} and {both[1].label} both have work in {title}."
            )
        joined.work[title], joined.ids = both[0], joined.ids | found[0].ids
        students = [one for one in students if one is not found[0]]
    return [joined, *students]


def _strays(students: Sequence[Student], folders: Sequence[Folder], notices: list[str]) -> None:
    """Withhold the totals that depend on work whose owner is unclear.

    Such work is on one sheet only and on no class list, so it may be that of a missing student.
    """
    strays = index_by(filter(_is_stray, students), lambda one: one.work)
    titles = {folder.title for folder in folders}
    for folder in folders:
        own = sorted(strays[folder.title], key=lambda one: one.work[folder.title].label)
        are_teams = 2 * sum("Moodle" in _systems(one) for one in own) > len(folder.work)
        if len(folders) > 1 and (are_teams or not all(map(_is_named, folder.work))):
            notices.append(
                f"{folder.title} has anonymous work or teams, so whoever it does not name has no "
                "total. Grade it again with names shown, and with its --gradebook."
            )
            for student in students:
                student.unknown |= titles if student in own else {folder.title}
            continue
        unclear = []
        for stray in own:
            owners = _possible_owners(stray, folder, students)
            for one in owners:
                one.unknown.add(folder.title)
            if owners:
                stray.unknown |= titles
                unclear.append(stray)
        what = f"Only in {folder.title}, and may be the work of a student who is `unknown` there"
        _tell(unclear, what, ALONE, notices)
        if len(folders) > 1:
            others = [one for one in own if one not in unclear and not one.values("--same")]
            _tell(others, f"Only in {folder.title}, and on no class list", SAME, notices)


def _possible_owners(stray: Student, folder: Folder, students: Sequence[Student]) -> list[Student]:
    """List the students with no work in this folder whose work the stray row could be."""
    if stray.ids:  # an id or a --same shows whose it is
        return []
    absent = [one for one in students if not one.has_work(folder.title)]
    if any(work.person for work in folder.work):
        return absent
    return [one for one in absent if resembles(stray.name, Person(one.name))]


def _is_stray(student: Student) -> bool:
    work, *more = student.work.values()
    return not more and work.state != MISSING and not (work.person and _is_named(work))


def _tell(students: Sequence[Student], what: str, advice: str, notices: list[str]) -> None:
    for student in students:
        student.notes.append(f"{what}.")
    if rows := [f"{work.title}/{work.label}" for one in students for work in one.work.values()]:
        notices.append(f"{what}: {listing(rows)}. {advice}")
