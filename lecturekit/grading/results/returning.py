"""feedback.zip, named so that Canvas or Moodle hands out its files, and how to send it."""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence

from lecturekit.grading.classlists.roster import Person
from lecturekit.grading.results.feedback import Letter, pending
from lecturekit.grading.results.grades import Grade, listing
from lecturekit.grading.results.store import Store
from lecturekit.grading.results.upload import UPLOAD
from lecturekit.grading.submissions.owners import Submission
from lecturekit.grading.submissions.platforms import CANVAS
from lecturekit.sheets.files import zipped

FEEDBACK = "feedback.zip"
ENDINGS = (".ipynb", ".zip", ".py")  # of the uploads to Canvas that can be answered, best first
WHERE = {
    ("Canvas", UPLOAD): "In Canvas, under Grades, choose “Import”",
    ("Canvas", FEEDBACK): "On the assignment's page in Canvas, choose “Re-Upload Submissions”",
    ("Moodle", UPLOAD): "In Moodle, among the assignment's submissions, choose “Upload grading "
    "worksheet”",
    ("Moodle", FEEDBACK): "In Moodle, among the assignment's submissions, choose “Upload multiple "
    "feedback files in a zip”",
}
NO_WORKSHEET = (
    f"There is no {FEEDBACK} without the grading worksheet as --gradebook: a folder's number may "
    "be a team's, and Moodle would give its feedback to the participant with that number."
)


class Returns:
    """Is shown each student's feedback in turn. Whoever has no certain address gets nothing."""

    def __init__(self, submissions: Sequence[Submission], rows: Mapping[Person, str]) -> None:
        """`rows` says whose submission each person in the gradebook has."""
        self._people = defaultdict(list)
        for one, label in rows.items():
            self._people[label].append(one)
        systems = {one.system for one in rows} or {one.system for one in submissions}
        self._system = next((name for name in ("Canvas", "Moodle") if name in systems), "")
        self._has_book, self._submissions = bool(rows), {one.student: one for one in submissions}
        self._files: dict[str, bytes] = {}  # compressed, as a whole class's are held at once
        self._unsettled, self._left_out = list[str](), list[str]()

    def add(self, grade: Grade, letter: Letter) -> None:
        if grade.status == "missing" or not self._system:
            return
        letter = pending(letter, grade) if _is_open(grade) else letter
        names = self._addresses(self._submissions[grade.student], letter.file)
        self._files |= {name: zlib.compress(_content(letter, name)) for name in names}
        if not names:
            self._left_out.append(grade.student)
        elif _is_open(grade):
            self._unsettled.append(grade.student)

    def close(self, notices: list[str]) -> dict[str, bytes]:
        """The zip by its name, if anybody can get a file."""
        if self._system == "Moodle" and not self._has_book:
            notices.append(NO_WORKSHEET)
            return {}
        named = {
            f"Not in {FEEDBACK}, as {self._system} could not tell whose it is, so send their "
            "page yourself": self._left_out,
            f"Not settled, so {FEEDBACK} gives them a note and no mark": self._unsettled,
        }
        notices += [f"{what}: {listing(sorted(names))}." for what, names in named.items() if names]
        files = ((name, zlib.decompress(self._files[name])) for name in sorted(self._files))
        return {FEEDBACK: zipped(files)} if self._files else {}

    def steps(self, store: Store, grades: Sequence[Grade], has_scores: bool) -> list[str]:
        """What to upload, where, and in which order."""
        if store.locked.keys() & {UPLOAD, FEEDBACK}:
            return ["Upload nothing yet: close the files that are open, and run this again."]
        steps = []
        if count := sum(map(_is_open, grades)):
            steps.append(f"Settle the open cases ({count}) if you can, and grade again.")
        if has_scores:
            steps.append(f"{WHERE[self._system, UPLOAD]}, and give it {UPLOAD}.")
        elif not self._has_book:
            book = f", or give --gradebook to get an {UPLOAD}" * bool(self._system)
            steps.append(f"Enter the scores from grades.csv{book}.")
        if self._files:
            why = " Keep this order: after the zip, Moodle would skip the worksheet's grades."
            why *= self._system == "Moodle" and has_scores
            where = WHERE[self._system, FEEDBACK]
            steps.append(f"{where}, and give it {FEEDBACK}.{why}")
        else:
            steps.append("Send each student their own page from feedback/.")
        return steps

    def _addresses(self, submission: Submission, graded: str) -> list[str]:
        people = self._people[submission.student]
        if self._system == "Moodle":  # it reads the id after the first `_`, and ignores the name
            names = {one.id: re.sub(r"[\W_]+", " ", one.name).strip()[:60] for one in people}
            return [f"{name}_{n}_assignsubmission_file_/feedback.html" for n, name in names.items()]
        if (
            submission.system != "Canvas"
            or submission.is_anonymous
            or self._has_book > bool(people)
        ):
            return []
        uploads = (entry for entry in submission.entries if entry.saved_as)
        names_first = sorted(uploads, key=lambda entry: not graded.startswith(entry.name))
        for ending in ENDINGS:
            for name in (entry.parts[-1] for entry in names_first):
                if name.lower().endswith(ending) and (match := CANVAS.fullmatch(name)):
                    # Canvas takes the first two parts that are numbers for the ids.
                    prefix = name[: match.start("file")]
                    is_clear = re.findall(r"(?<![^_])\d+(?=_)", prefix) == [
                        *match.group("id", "upload")
                    ]
                    prefix = prefix if is_clear else f"student{prefix[match.end('name') :]}"
                    return [f"{prefix}feedback{ending}"]
        return []


def _is_open(grade: Grade) -> bool:
    return grade.status in ("review", "unreadable") and not grade.is_excused


def _content(letter: Letter, name: str) -> bytes:
    """Canvas names the file as the student named theirs, so it must be of that kind."""
    if name.endswith(".ipynb"):
        cells = [{"cell_type": "markdown", "metadata": {}, "source": s} for s in letter.markdown()]
        return json.dumps(
            {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1
        ).encode()
    if name.endswith(".py"):
        lines = "\n\n".join(letter.markdown()).splitlines()
        return "".join(f"# {line}\n" for line in lines).encode(errors="replace")
    page = letter.html.encode(errors="replace")
    return zipped([("feedback.html", page)]) if name.endswith(".zip") else page
