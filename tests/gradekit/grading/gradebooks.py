"""Generated Canvas and Moodle gradebooks, and readers for what `grade` writes into `out`."""

import re
from pathlib import Path

from tests.gradekit.grading.tiny import rows

HEAD = "Student,ID,SIS Login ID,Section"
PEOPLE = ['"Lind, Ada",11,alind,A', '"Berg, Bo",12,bberg,A', '"Ito, Cy",13,cito,A']


def canvas(titles="sums (7)", cells=("", "", ""), most="20"):
    lines = [f"{HEAD},{titles},Current Score", f"    Points Possible,,,,{most},(read only)"]
    lines += [f"{who},{cell},50" for who, cell in zip(PEOPLE, cells, strict=True)]
    return "\n".join(lines) + "\n"


def moodle(*people):
    """Each is a name, and then optionally a group, a status, a grade and whether it may change."""
    text = "Identifier,Full name,Group,Status,Grade,Grade can be changed,Maximum grade,"
    text += "Last modified (grade),Feedback comments\n"
    for number, given in enumerate(people, 21):
        cells = [*given, *["", "", "Submitted for grading", "", "Yes"][len(given) :]]
        text += f"Participant {number},{','.join(cells)},100,-,Well done\n"
    return text


def folder(label):
    return f"{label}_assignsubmission_file/a.ipynb"


def text(name):
    return Path("out", name).read_text(encoding="utf-8-sig")


def uploaded():
    """The scores by id."""
    pattern = r"^(?:Participant (\d+),[^,]*|.*,(\d\d),\w+,A),([\d.]+)"
    return {int(a or b): float(n) for a, b, n in re.findall(pattern, text("upload.csv"), re.M)}


def statuses():
    return {name: row["status"] for name, row in rows(Path("out/grades.csv")).items()}
