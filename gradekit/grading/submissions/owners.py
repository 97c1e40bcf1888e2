"""Group the files of a folder, or of a learning platform's download, by student."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from gradekit.grading.submissions import platforms
from gradekit.grading.submissions.archives import Entry
from gradekit.grading.submissions.platforms import Origin

ENDINGS = re.compile(r"(\.(ipynb|py|zip|json|txt))+$|\.\w{1,5}$", re.IGNORECASE)
NOT_A_NAME = r"copy|final|draft|old|new|first|second|untitled|attempt|version|solution|sheet|"
NOT_A_NAME += r"exercise|homework|group|team|\bhw|\bv(?=\d)|[\W\d_]"
UNDATED = "The attempts' dates could not be read, so check which is the latest."


@dataclass
class Submission:
    student: str  # as grades.csv has it
    name: str
    system: str = ""  # the learning platform
    id: str = ""  # in that system
    entries: list[Entry] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)  # why a person should look
    is_anonymous: bool = False  # the id is in no class list
    late: str = ""  # as the platform tells it
    last_upload: str = ""  # its time, where the platform tells only that


def collect(entries: list[Entry], sheet: str, notices: list[str]) -> list[Submission]:
    """Group the files into one submission for each student, in the order of their names."""
    files = [entry for entry in entries if entry.parts[-1]]
    depth = _shared_folders(files)
    origins = _origins(entries, depth, sheet, notices)
    systems = sorted({origin.system for origin in origins.values()})
    depth = depth if systems else _wrappers(files, depth, sheet)
    found = _by_owner(entries, origins, depth, systems)
    for student in {origin.student for origin in origins.values() if origin.time == ()}:
        if sum(e.name.lower().endswith((".ipynb", ".zip")) for e in found[student].entries) > 1:
            found[student].concerns.append(UNDATED)
    submissions = sorted(found.values(), key=lambda one: (one.student.casefold(), one.student))
    if len(systems) > 1:
        notices.append(f"The files mix downloads from {' and '.join(systems)}. Check who is who.")
    if systems and (strays := "; ".join(one.student for one in submissions if not one.system)):
        notices.append(f"Not named as {systems[0]} does, so each counts as a student: {strays}.")
    return submissions


def _by_owner(
    entries: list[Entry], origins: dict[Entry, Origin], depth: int, systems: list[str]
) -> dict[str, Submission]:
    """Give each entry to the student whom its platform names, or else to its folder or name."""
    found: dict[str, Submission] = {}
    for entry, origin in origins.items():
        new = Submission(origin.student, origin.name, origin.system, origin.id)
        owner = found.setdefault(origin.student, replace(new, is_anonymous=origin.is_anonymous))
        _note_time(owner, origin)
        if entry.parts[-1] and not origin.is_receipt:
            owner.entries.append(
                replace(entry, time=origin.time or entry.time, saved_as=origin.file)
            )
    # A file that was added by hand under a download's own label joins that student.
    for entry in entries:
        parts = entry.parts[depth:]
        is_index = "Brightspace" in systems and parts == (platforms.BRIGHTSPACE_INDEX,)
        if entry in origins or not any(parts) or (systems and not parts[-1]) or is_index:
            continue
        name = parts[0] if len(parts) > 1 else ENDINGS.sub("", parts[0])
        owner = found.setdefault(name, Submission(name, name))
        if entry.parts[-1]:
            owner.entries.append(entry)
    return found


def _note_time(owner: Submission, origin: Origin) -> None:
    if origin.is_late:
        owner.late = "late"
    if origin.time and len(origin.time) > 1:  # Canvas's is only a number
        moment = "{}-{:02}-{:02} {:02}:{:02}".format(*origin.time)
        owner.last_upload = max(owner.last_upload, moment)


def _origins(
    entries: list[Entry], depth: int, sheet: str, notices: list[str]
) -> dict[Entry, Origin]:
    """Find the entries that a platform named. Only Canvas's names can come about by chance."""
    titles = platforms.blackboard_titles(entries)

    def unmistakable(part: str) -> Origin | None:
        by_moodle = platforms.moodle(part)
        return by_moodle or platforms.blackboard(part, titles) or platforms.brightspace(part)

    tops = {entry.parts[depth] for entry in entries if entry.parts[-1]}
    is_canvas = _is_canvas({top for top in tops if not unmistakable(top)}, sheet, notices)
    origins = {}
    for entry in entries:
        for at, part in enumerate(entry.parts):
            by_canvas = platforms.canvas(part, sheet) if is_canvas and at == depth else None
            origin, is_folder = by_canvas or unmistakable(part), at < len(entry.parts) - 1
            if origin:
                origins[entry] = replace(origin, file="") if is_folder else origin
                break
    return origins


def _is_canvas(tops: Collection[str], sheet: str, notices: list[str]) -> bool:
    """Tell whether most names have Canvas's form, and nothing in them speaks against it."""
    fitting = {top: origin for top in sorted(tops) if (origin := platforms.canvas(top, sheet))}
    if not fitting:
        return False
    origins = fitting.values()
    students = {origin.student for origin in origins}
    uploads = [one for one in origins if one.file.endswith(".ipynb")]
    stems = [one.file.removesuffix(".ipynb") for one in uploads]
    if 2 * len(fitting) <= len(tops):
        doubt = "too many others do not"
    elif len(students) > len({origin.id for origin in origins}):
        doubt = "one id would belong to several names"
    elif len({(one.id, one.time) for one in uploads}) < len(uploads):
        doubt = "several files would be one upload"
    elif all(one.name.isalpha() and not _name_in(one.name, sheet) for one in origins):
        doubt = "none starts with a person's name"
    elif len(students) == 1 and len({_name_in(stem, sheet) for stem in stems} - {""}) > 1:
        doubt = "all the notebooks would be one student's"
    else:
        return True
    notices.append(
        f"Names such as {next(iter(fitting))} look like Canvas's, but {doubt}. "
        "Each file or folder counts as a student."
    )
    return False


def _name_in(text: str, sheet: str) -> str:
    """Return a file's name without the words that anybody might use."""
    return re.sub(NOT_A_NAME, "", text.lower().replace(sheet.lower(), ""))


def _shared_folders(files: list[Entry]) -> int:
    """Count the leading folders that all the files' paths share."""
    depth = 0
    while files and all(
        len(file.parts) > depth + 1 and file.parts[depth] == files[0].parts[depth] for file in files
    ):
        depth += 1
    return depth


def _wrappers(files: list[Entry], shared: int, sheet: str) -> int:
    """Return `shared` if those folders hold a class with several names, or 0 for one student."""
    work = [file for file in files if file.name.lower().endswith((".ipynb", ".zip"))] or files
    tops = {ENDINGS.sub("", file.parts[shared]).lower() for file in work}
    course = {"exercises", "notebooks", "practice", "docs"}
    names = {top for top in tops - course if _name_in(top, sheet)}
    numbers = {top for top in tops if re.fullmatch(r"\D{0,2}\d{3,}", top)}  # of enrolment
    return shared if len(names | numbers) > 1 and sheet.lower() not in tops else 0
