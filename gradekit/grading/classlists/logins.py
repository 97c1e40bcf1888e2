"""Check that the login in an exam is the student's own, since their numbers depend on it."""

from collections.abc import Iterator, Mapping

from gradekit.grading.classlists.matching import index_by, logins_of
from gradekit.grading.classlists.roster import Person
from gradekit.grading.classlists.spreadsheets import key


def doubtful_logins(
    typed: Mapping[str, str | None], people: Mapping[Person, str]
) -> Iterator[tuple[str, str]]:
    """Yield students with a reason to look. A `typed` login is None if the file is no exam."""
    owners = index_by(typed, lambda student: [key(student)])
    for one, student in people.items():
        for login in logins_of(one):
            owners[key(login)].add(student)
    listed = {student for one, student in people.items() if _has_a_login(one)}
    logins = {student: login for student, login in typed.items() if login}
    users = index_by(logins, lambda student: [key(logins[student].partition("@")[0])])
    for student, login in logins.items():
        clue = key(login.partition("@")[0])
        if others := sorted(users[clue] - {student}):
            yield student, f"The login {login!r} is also typed by: {'; '.join(others)}."
        elif owners[clue] and student not in owners[clue]:
            yield student, f"The login {login!r} belongs to {'; '.join(sorted(owners[clue]))}."
        elif student in listed and student not in owners[clue]:
            yield student, f"The login {login!r} is not theirs on the class list."
    for student in (student for student in typed if typed[student] is None and logins):
        yield student, "Others handed in the exam, but this has the numbers for practice."


def _has_a_login(one: Person) -> bool:
    """Tell whether the list gives a login, and not only numbers such as `Participant 7`."""
    return any(not handle.isdigit() and " " not in handle for handle in one.handles)
