"""Whose file is which: in a plain folder, or in a download from Canvas or Moodle."""

import re
from dataclasses import dataclass, field, replace

from lecturekit.grading.submissions.archives import Entry

CANVAS = re.compile(
    r"(?:(?:LATE_)?anon_(?P<anonymous>[A-Za-z0-9]+)|(?P<name>[^\sA-Z]*?)(?:_LATE)?_(?P<id>[1-9]\d*))"
    r"_(?P<rest>(?P<upload>[1-9]\d*)_.+|text\.html|link\.html)"
)
MOODLE = re.compile(r"(?P<name>.*)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)(?:_.*)?")
ENDINGS = re.compile(r"(\.(ipynb|py|zip|json|txt))+$|\.\w{1,5}$", re.IGNORECASE)
NOT_A_NAME = r"copy|final|draft|old|new|first|second|untitled|attempt|version|solution|sheet|"
NOT_A_NAME += r"exercise|homework|\bhw|\bv(?=\d)|[\W\d_]"


@dataclass
class Submission:
    student: str  # as grades.csv has it
    name: str
    system: str = ""  # "Canvas" or "Moodle"
    id: str = ""  # in that system
    entries: list[Entry] = field(default_factory=list)


def collect(entries: list[Entry], sheet: str) -> list[Submission]:
    """One submission for each student, in the order of their names."""
    files = [entry for entry in entries if entry.parts[-1]]
    shared = _shared_folders(files)
    tops = {entry.parts[shared] for entry in files}
    canvas = 2 * sum(bool(_canvas(top, sheet)) for top in tops) > len(tops)
    moodle = any(map(_moodle, files))
    depth = shared if canvas or moodle else _wrappers(files, shared, sheet)
    found: dict[tuple[str, str], Submission] = {}
    for entry in entries:
        parts = entry.parts[depth:]
        if not any(parts):
            continue
        if canvas and (match := _canvas(parts[0], sheet)):
            name, number = match["name"] or "anon", match["id"] or match["anonymous"]
            owner = Submission(f"{name}_{number}", name, "Canvas", number)
            entry = replace(entry, time=(int(match["upload"] or 0),))  # numbered as they came
        elif match := _moodle(entry):
            owner = Submission(
                f"{match['name']}_{match['id']}", match["name"], "Moodle", match["id"]
            )
        elif (canvas or moodle) and not parts[-1]:
            continue
        else:
            name = parts[0] if len(parts) > 1 else ENDINGS.sub("", parts[0])
            owner = Submission(name, name)
        owner = found.setdefault((owner.system, owner.id or owner.name), owner)
        owner.entries += [entry] if parts[-1] else []
    submissions = sorted(found.values(), key=lambda one: (one.student.casefold(), one.student))
    return _distinct(submissions)


def _canvas(name: str, sheet: str) -> re.Match[str] | None:
    """`ada_2024_10_fooling.ipynb` only looks like Canvas: its second number is the sheet's."""
    match = CANVAS.fullmatch(name)
    return None if match and match["upload"] and match["rest"].startswith(sheet) else match


def _moodle(entry: Entry) -> re.Match[str] | None:
    return next(filter(None, map(MOODLE.fullmatch, entry.parts)), None)


def _shared_folders(files: list[Entry]) -> int:
    """How many folders deep all the files have the same path."""
    depth = 0
    while files and all(
        len(file.parts) > depth + 1 and file.parts[depth] == files[0].parts[depth] for file in files
    ):
        depth += 1
    return depth


def _wrappers(files: list[Entry], shared: int, sheet: str) -> int:
    """A lone folder is wrapped around a class, or is one student's. A class has several names."""
    work = [file for file in files if file.name.lower().endswith((".ipynb", ".zip"))] or files
    tops = {ENDINGS.sub("", file.parts[shared]).lower() for file in work}
    course = {"exercises", "notebooks", "practice", "docs"}
    names = {top for top in tops - course if re.sub(NOT_A_NAME, "", top.replace(sheet.lower(), ""))}
    numbers = {top for top in tops if re.fullmatch(r"\D{0,2}\d{3,}", top)}  # of enrolment
    return shared if len(names | numbers) > 1 and sheet.lower() not in tops else 0


def _distinct(submissions: list[Submission]) -> list[Submission]:
    """A file that was added by hand under a download's own label joins that student."""
    merged: dict[str, Submission] = {}
    for submission in sorted(submissions, key=lambda one: not one.system):
        if (first := merged.setdefault(submission.student, submission)) is not submission:
            first.entries += submission.entries
    return [one for one in submissions if merged[one.student] is one]
