"""In an exam, a student's numbers follow from the login that they type. Is it their own?"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from lecturekit.grading.classlists.roster import Person
from lecturekit.grading.classlists.spreadsheets import key


def doubtful_logins(
    typed: Mapping[str, str | None], people: Mapping[Person, str]
) -> Iterator[tuple[str, str]]:
    """Students, each with a reason to look. `typed` is None for a notebook that is no exam."""
    owners, users = defaultdict(set), defaultdict(list)
    for student in typed:
        owners[key(student)].add(student)
    for one, student in people.items():
        for handle in one.handles:
            owners[key(handle.partition("@")[0])].add(student)
    listed = {student for one, student in people.items() if _has_a_login(one)}
    logins = {student: login for student, login in typed.items() if login}
    for student, login in logins.items():
        users[key(login.partition("@")[0])].append(student)
    for student, login in logins.items():
        clue = key(login.partition("@")[0])
        if others := sorted({*users[clue]} - {student}):
            yield student, f"The login {login!r} is also typed by: {'; '.join(others)}."
        elif owners[clue] and student not in owners[clue]:
            yield student, f"The login {login!r} belongs to {'; '.join(sorted(owners[clue]))}."
        elif student in listed and student not in owners[clue]:
            yield student, f"The login {login!r} is not theirs on the class list."
    for student in (student for student in typed if typed[student] is None and logins):
        yield student, "Others handed in the exam, but this has the numbers for practice."


def _has_a_login(one: Person) -> bool:
    """And not only numbers, such as Moodle's `Participant 7`."""
    return any(not handle.isdigit() and " " not in handle for handle in one.handles)
