"""feedback.zip, named so that Canvas or Moodle hands out its files, and how to send it."""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence

from gradekit.files import zipped
from gradekit.grading.classlists.roster import Person
from gradekit.grading.results.filled_gradebook import UPLOAD
from gradekit.grading.results.grades import Grade, listing
from gradekit.grading.results.store import Store
from gradekit.grading.results.student_feedback import StudentFeedback
from gradekit.grading.submissions.owners import Submission
from gradekit.grading.submissions.platforms import CANVAS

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
    f"There is no {FEEDBACK} without the grading worksheet as --gradebook, which shows whether a "
    "folder's number is a participant's or a team's."
)


class FeedbackZip:
    """Collects the settled students' feedback, under the names that their platform expects."""

    def __init__(self, submissions: Sequence[Submission], rows: Mapping[Person, str]) -> None:
        """`rows` says whose submission each person in the gradebook has."""
        self._people = defaultdict(list)
        for one, label in rows.items():
            self._people[label].append(one)
        systems = {one.system for one in rows} or {one.system for one in submissions}
        self._system = next((name for name in ("Canvas", "Moodle") if name in systems), "")
        self._has_book, self._submissions = bool(rows), {one.student: one for one in submissions}
        self._has_teams = any(one.team for one in rows)
        self._files: dict[str, bytes] = {}  # compressed, as a whole class's are held at once
        self._left_out: list[str] = []

    def add(self, grade: Grade, feedback: StudentFeedback) -> None:
        if grade.status == "missing" or grade.is_unsettled or not self._system:
            return
        submission = self._submissions[grade.student]
        if self._system == "Moodle":
            name = self._moodle_name(submission)
        elif self._people[grade.student] or not self._has_book:
            name = _canvas_name(submission, feedback.file)
        else:
            name = None
        if name:
            self._files[name] = zlib.compress(_content(feedback, name))
        else:
            self._left_out.append(grade.student)

    def close(self, notices: list[str]) -> dict[str, bytes]:
        """Return the zip under its name, or nothing if nobody can get a file."""
        if self._system == "Moodle" and not self._has_book:
            notices.append(NO_WORKSHEET)
        elif self._left_out:
            notices.append(
                f"Not in {FEEDBACK}, as {self._system} could not tell whose it is, so send their "
                f"page yourself: {listing(sorted(self._left_out))}."
            )
        files = ((name, zlib.decompress(self._files[name])) for name in sorted(self._files))
        return {FEEDBACK: zipped(files)} if self._files else {}

    def steps(self, store: Store, grades: Sequence[Grade], has_scores: bool) -> list[str]:
        """List what to upload, where, and in which order."""
        if store.locked.keys() & {UPLOAD, FEEDBACK}:
            return ["Upload nothing yet: close the files that are open, and run this again."]
        steps = []
        if count := sum(grade.is_unsettled for grade in grades):
            steps.append(
                f"Students who wait for a person: {count}. They are in review.csv, and are left "
                f"out of {UPLOAD} and {FEEDBACK}. Settle them with `lecturekit mark` on this "
                "folder, or with scores in overrides.csv, and grade again."
            )
        if has_scores:
            steps.append(f"{WHERE[self._system, UPLOAD]}, and give it {UPLOAD}.")
        elif not self._has_book:
            book = f", or give --gradebook to get an {UPLOAD}" if self._system else ""
            steps.append(f"Enter the scores from grades.csv whose status is `graded`{book}.")
        if self._files:
            steps.append(f"{WHERE[self._system, FEEDBACK]}, and give it {FEEDBACK}.")
            if self._system == "Moodle" and has_scores:
                steps[-1] += " Keep this order: after the zip, Moodle would skip the grades."
        else:
            steps.append("Send each student who is `graded` their own page from feedback/.")
        return steps

    def _moodle_name(self, submission: Submission) -> str | None:
        """Name a file by its participant's id, or by its group's if the class works in teams."""
        people = self._people[submission.student]
        if people and submission.system == "Moodle" and submission.entries:
            number = submission.id  # Moodle reads the same number that it wrote in the download
        elif people and not self._has_teams:
            number = people[0].id
        else:
            return None
        name = re.sub(r"[\W_]+", " ", submission.name).strip()[:60]  # the id follows the first `_`
        return f"{name}_{number}_assignsubmission_file_/feedback.html" if number else None


def _canvas_name(submission: Submission, graded: str) -> str | None:
    """Name a file by the ids of one of the student's uploads, if possible the `graded` one."""
    if submission.system != "Canvas" or submission.is_anonymous:
        return None
    uploads = [entry for entry in submission.entries if entry.saved_as]
    uploads.sort(key=lambda entry: not graded.startswith(entry.name))
    for ending in ENDINGS:
        for name in (entry.parts[-1] for entry in uploads):
            if name.lower().endswith(ending) and (match := CANVAS.fullmatch(name)):
                prefix = name[: match.start("file")]
                # Canvas takes the first two parts that are numbers for the ids.
                if re.findall(r"(?<![^_])\d+(?=_)", prefix) != [*match.group("id", "upload")]:
                    prefix = f"student{prefix[match.end('name') :]}"
                return f"{prefix}feedback{ending}"
    return None


def _content(feedback: StudentFeedback, name: str) -> bytes:
    """Write the feedback as the kind of file that `name` ends in.

    Canvas gives it the name of the student's own file, so the two must be of one kind.
    """
    if name.endswith(".ipynb"):
        cells = [
            {"cell_type": "markdown", "metadata": {}, "source": s} for s in feedback.markdown()
        ]
        return json.dumps(
            {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1
        ).encode()
    if name.endswith(".py"):
        lines = "\n\n".join(feedback.markdown()).splitlines()
        return "".join(f"# {line}\n" for line in lines).encode(errors="replace")
    page = feedback.html.encode(errors="replace")
    return zipped([("feedback.html", page)]) if name.endswith(".zip") else page
