"""Match submissions to the people on a class list. A doubtful match is reported, not made."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import TypeVar
from unicodedata import combining, normalize

from gradekit.grading.classlists.roster import Person
from gradekit.grading.classlists.spreadsheets import key, words
from gradekit.grading.submissions.owners import Submission

ANONYMOUS = (
    "The download is anonymous, so its files cannot be matched to the {}, and nobody counts as "
    "missing. Canvas refuses imports until anonymous grades are posted: enter the scores from "
    "grades.csv in SpeedGrader."
)
GROUPS = (
    "If this is a group assignment, each group's file is under one member's id, and Canvas gives "
    "that member's grade to the others, who are listed as missing here."
)
IN_A_GROUP = "No file under this id. If they are in a group, Canvas gives them its grade."

Item = TypeVar("Item", bound=Hashable)
Key = TypeVar("Key", bound=Hashable)


def enrol(
    submissions: list[Submission],
    people: Sequence[Person],
    source: str,
    notices: list[str],
    known: Mapping[Person, str],
) -> dict[Person, str]:
    """Return each person's label in grades.csv, and add empty submissions for the absent.

    `known` is an earlier list's result, which says who is in which team.
    """
    by_label = {one.student: one for one in submissions}
    members = [
        replace(by_label[label], name=one.name, id=one.id)
        for one, label in known.items()
        if key(one.team) == key(by_label[label].name)
    ]
    teams = {one.student for one in members}
    rows = match([*(one for one in submissions if one.student not in teams), *members], people)
    matched = {*rows.values()}
    strangers = [one for one in submissions if one.entries and one.student not in matched]
    if names := "; ".join(one.student for one in strangers if not one.is_anonymous):
        notices.append(f"Unmatched, with no clear row in the {source}: {names}.")
    for one, label in rows.items():
        _add_remarks(by_label[label], one)
    if any(one.is_anonymous for one in strangers):
        notices.append(ANONYMOUS.format(source))
        return rows
    return rows | _add_absent(submissions, people, rows, notices)


def _add_remarks(submission: Submission, one: Person) -> None:
    """Add what the class list says about handed-in work: that it is late, or only a draft."""
    if submission.entries:
        submission.late = one.late or submission.late
        if one.concern and one.concern not in submission.concerns:
            submission.concerns.append(one.concern)


def _add_absent(
    submissions: list[Submission],
    people: Sequence[Person],
    rows: Mapping[Person, str],
    notices: list[str],
) -> dict[Person, str]:
    """Add an empty submission for each person who is not in `rows`, and return their labels."""
    by_label = {one.student: one for one in submissions}
    from_canvas = {one.student for one in submissions if one.system == "Canvas" and one.entries}
    groups = [
        f"{label} to {one.name}"
        for one, label in rows.items()
        if label in from_canvas and one.system and not resembles(by_label[label].name, one)
    ]
    if groups:
        notices.append(f"Matched by id alone, as a group's file is: {'; '.join(groups)}.")
    empty = _absent(submissions, [one for one in people if one not in rows])
    if empty and from_canvas and GROUPS not in notices:
        notices.append(GROUPS)
    for one, submission in empty.items():
        if one.closed:
            submission.concerns.append(f"Nothing was handed in ({one.closed}).")
        elif groups:
            submission.concerns.append(IN_A_GROUP)
    submissions += empty.values()
    return {one: submission.student for one, submission in empty.items()}


def match(submissions: Sequence[Submission], people: Sequence[Person]) -> dict[Person, str]:
    """Return the label of each person's submission, where exactly one is theirs."""
    index, claims = _Index(people), defaultdict(list)
    for submission in submissions:
        for one in index.owners(submission):
            claims[one].append(submission)
    rivals = {one: [s for s in found if s.entries] or found for one, found in claims.items()}
    return {one: found[0].student for one, found in rivals.items() if len(found) == 1}


def index_by(
    items: Iterable[Item], clues: Callable[[Item], Iterable[Key]]
) -> defaultdict[Key, set[Item]]:
    """Map each clue, such as an id or a spelling of a name, to the items that have it."""
    index = defaultdict(set)
    for item in items:
        for clue in filter(None, clues(item)):
            index[clue].add(item)
    return index


def logins_of(one: Person) -> list[str]:
    """Return a person's ids and logins, with each address cut at its `@`."""
    return [handle.partition("@")[0] for handle in one.handles]


class _Index:
    """The people, by everything that a file's name could say about them."""

    def __init__(self, people: Sequence[Person]) -> None:
        self.system = people[0].system if people else ""
        self.ids = index_by(people, lambda one: [one.id])
        self.handles = index_by(people, lambda one: map(key, [*one.handles, *logins_of(one)]))
        self.names = index_by(people, lambda one: spellings(one.name.partition("@")[0]))
        self.words = index_by(people, lambda one: words(one.name))
        self.teams = index_by(people, lambda one: [key(one.team)])

    def owners(self, submission: Submission) -> set[Person]:
        """Return whose submission it is: one person's, one team's members', or nobody's."""
        name = key(submission.name)
        if submission.is_anonymous:
            return set()
        if submission.system == "Moodle" and (members := self.teams[name]):
            if len({one.team for one in members}) > 1:  # as with Team 1.1 and Team 11
                return {one for one in members if one.team == submission.name}
            return members
        fits = self._fitting(submission, name)
        return fits if len(fits) == 1 else set()

    def _fitting(self, submission: Submission, name: str) -> set[Person]:
        """Return everybody whom the submission's id and `name` fit."""
        named = self.handles[name] | self.names[name] | self.names[_in_order(submission.name)]
        if submission.system and submission.system == self.system:
            fits, hinted = self.ids[submission.id], named | self.words[name]
            if hinted:  # the id may be a team's, another assignment's, or no id at all
                return fits & hinted
            if submission.system == "Moodle":  # whereas Canvas names a group's file after the group
                return {one for one in fits if resembles(submission.name, one)}
            return fits
        if submission.system == "Blackboard":
            return (self.handles[name] or named) - self.ids[name]
        may_have_ids = submission.system == "Canvas" and not self.system  # a roster may list them
        numbered = self.handles[submission.id] if may_have_ids else set()
        fits = {one for one in numbered if resembles(submission.name, one)} or named
        if fits and not fits & self.words[name]:  # one's login, and another's first name
            return fits | self.words[name]
        return fits


def resembles(name: str, one: Person) -> bool:
    """Tell whether a name could be this person's: shortened, lengthened or without an accent."""
    if one.name in one.handles and not one.team:  # the list gives no name
        return True
    name, own = _unaccented(name), _unaccented(one.name)
    if {*words(name)} <= {*words(own)} or {*words(own)} <= {*words(name)}:
        return True
    return bool(get_close_matches(key(name), [*spellings(own), *map(key, one.handles)], 1, 0.8))


def _unaccented(name: str) -> str:
    return "".join(sign for sign in normalize("NFD", name) if not combining(sign))


def _absent(
    submissions: Sequence[Submission], people: Sequence[Person]
) -> dict[Person, Submission]:
    """Make an empty submission for each person, labelled as theirs would have been."""
    taken, empty = {one.student for one in submissions}, {}
    in_system = any(one.system for one in submissions)
    for one in dict.fromkeys(people):
        label = key(one.name) if one.system == "Canvas" else one.name
        label = f"{label}_{one.id}" if in_system and one.system else one.name
        if label in taken:
            label = f"{one.name} ({one.handles[0] if one.handles else 'on the list'})"
        if label not in taken:
            taken.add(label)
            empty[one] = Submission(label, one.name, one.system, one.id)
    return empty


def spellings(name: str) -> set[str]:
    """Return the keys of a name in each order: `Jane Doe`, `Doe, Jane` and Canvas's `doejane`."""
    parts = words(name)
    return {_in_order(name), *("".join(parts[i:] + parts[:i]) for i in range(len(parts)))}


def _in_order(name: str) -> str:
    return "".join(sorted(words(name)))
