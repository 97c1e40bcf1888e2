"""Rosters and gradebooks, with a file for each learning platform."""

from gradekit.grading.classlists import canvas, moodle
from gradekit.grading.classlists.gradebook import Gradebook
from gradekit.grading.classlists.spreadsheets import Table, find_header


def read_gradebook(tables: list[Table], sheet: str, points: float, title: str | None) -> Gradebook:
    """Read a Canvas or Moodle gradebook. `title` names the column to fill, if that is unclear."""
    if found := find_header(tables, canvas.is_header):
        return canvas.read(*found, sheet, points, title)
    if found := find_header(tables, moodle.is_header):
        return moodle.read(*found, title)
    raise ValueError(
        "it is neither a Canvas gradebook, with the columns Student and ID, nor a Moodle "
        "grading worksheet, with identifiers such as `Participant 12`."
    )
