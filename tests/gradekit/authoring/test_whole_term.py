"""Three weeks with a generated class, by the commands alone."""

import csv
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.gradekit.authoring.weekly import ODD_FIRST, right, run, work, write_week
from tests.gradekit.grading.tiny import rows

pytestmark = pytest.mark.slow
CLASS = ["Ada Lind", "Bo Berg", "Cy Ito", "Di Roy"]
SQUARES = {"def double": "def double(x):\n    return x**2"}


class Canvas:
    def label(self, who, week):
        return f"{''.join(reversed(who.lower().split()))}_{11 + CLASS.index(who)}"

    def file(self, who, week, late):
        name, number = self.label(who, week).split("_")
        return f"{name}{'_LATE' * late}_{number}_{week}0{number}_week{week}.ipynb"

    def gradebook(self, week, late):
        lines = [f"Student,ID,SIS Login ID,Section,week{week} (7{week})", "Points Possible,,,,4"]
        lines += [f"{who},{11 + k},{who.split()[0].lower()},A," for k, who in enumerate(CLASS)]
        return "\n".join(lines)

    def uploaded(self, row, week):
        return row["Student"], row[f"week{week} (7{week})"]

    def returned_to(self, member, week):
        return CLASS[int(next(part for part in member.split("_") if part.isdigit())) - 11]


class Moodle:
    """Its participants' numbers differ from week to week, and so does their order."""

    def number(self, who, week):
        return 20 + (CLASS.index(who) + week) % len(CLASS)

    def label(self, who, week):
        return f"{who}_{self.number(who, week)}"

    def file(self, who, week, late):
        return f"{self.label(who, week)}_assignsubmission_file/week{week}.ipynb"

    def gradebook(self, week, late):
        lines = [
            "Identifier,Full name,Email address,Status,Grade,Maximum grade,Last modified (grade)"
        ]
        for who in CLASS:
            status = "Submitted for grading" + " - 1 day 2 hours late" * (who in late)
            email = f"{who.split()[0].lower()}@example.org"
            lines.append(f"Participant {self.number(who, week)},{who},{email},{status},,4,-")
        return "\n".join(lines)

    def uploaded(self, row, week):
        return row["Full name"], row["Grade"]

    def returned_to(self, member, week):
        return next(who for who in CLASS if self.number(who, week) == int(member.split("_")[1]))


@pytest.mark.parametrize("platform", [Canvas(), Moodle()], ids=["Canvas", "Moodle"])
def test_a_term(course, tmp_path, platform, confinable):
    handout = tmp_path / "class"

    def sheet(who, week):
        return tmp_path / who / f"exercises/week{week}.ipynb"

    def release(week, fetched_by, **changes):
        write_week(course, f"week{week}", **changes)
        run("release", handout, f"week{week}")
        for who in fetched_by:
            run("update", tmp_path / who, "--from", handout)

    def grade(week, handed_in, late=(), overrides=()):
        """Returns each student's score in upload.csv, once their feedback agrees with it."""
        out = Path(f"marks/week{week}")
        with zipfile.ZipFile(f"download{week}.zip", "w") as download:
            for who in handed_in:
                download.write(sheet(who, week), platform.file(who, week, who in late))
        Path("export.csv").write_text(platform.gradebook(week, late))
        if overrides:
            lines = ["student,question,score,comment,adjust", *overrides]
            (out / "overrides.csv").write_text("\n".join(lines))
        run(
            "grade", f"week{week}", f"download{week}.zip", "--gradebook", "export.csv", "--out", out
        )
        with open(out / "upload.csv", encoding="utf-8-sig") as file:
            pairs = (platform.uploaded(row, week) for row in csv.DictReader(file))
            scores = {who: float(score) for who, score in pairs if who in CLASS and score}
        with zipfile.ZipFile(out / "feedback.zip") as returned:
            told = {platform.returned_to(n, week): returned.read(n) for n in returned.namelist()}
        assert told.keys() == set(handed_in)
        assert all(f"{scores[who]:g} of 4 points".encode() in told[who] for who in handed_in)
        return scores

    # Week 1: the quiz is reordered in mid-week. Ada updates, Bo does not, and Cy begins later.
    ada, bo, cy, di = CLASS
    release(1, [])
    for who in CLASS:
        shutil.copytree(handout, tmp_path / who, ignore=shutil.ignore_patterns("install"))
    for who in ada, bo:
        work(sheet(who, 1), right("a"))
    release(1, [ada, cy, di], options=ODD_FIRST)
    work(sheet(cy, 1), right("c") | SQUARES)
    work(sheet(di, 1), right("a"))
    assert grade(1, CLASS) == {ada: 4, bo: 4, cy: 2, di: 3}

    # Week 2: the key is wrong, and is mended after grading. Bo is late, and Di hands in nothing.
    release(2, CLASS, key="odd")
    for who, letter in (ada, "a"), (bo, "a"), (cy, "b"):
        work(sheet(who, 2), right(letter))
    assert grade(2, [ada, cy]) == {ada: 3, cy: 4}
    penalty = [f"{platform.label(bo, 2)},,,A day late,-25%"]
    assert grade(2, [ada, bo, cy], [bo], penalty) == {ada: 3, bo: 2.25, cy: 4}
    assert "Late" in Path("marks/week2/report.html").read_text()
    write_week(course, "week2")
    assert grade(2, [ada, bo, cy], [bo], penalty) == {ada: 4, bo: 3, cy: 3}

    # Week 3: everyone gets the point of a faulty question, and Di is excused.
    release(3, CLASS)
    for who, answers in (ada, right("b")), (bo, right("a")), (cy, SQUARES):
        work(sheet(who, 3), answers)
    assert grade(3, [ada, bo, cy]) == {ada: 3, bo: 4, cy: 0}
    [absent] = [
        name for name, row in rows(Path("marks/week3/grades.csv")).items() if not row["score"]
    ]
    credit = ["*,parity,1,It was ambiguous.,", f'"{absent}",,EX,,']
    assert grade(3, [ada, bo, cy], overrides=credit) == {ada: 4, bo: 4, cy: 1}

    def totals(*options):
        run("term", *sorted(Path("marks").iterdir()), "--out", "term.csv", *options)
        columns = "week1", "week2", "week3", "score", "max_score"
        return {who: [row[k] for k in columns] for who, row in rows(Path("term.csv")).items()}

    assert totals() == {
        ada: ["4", "4", "4", "12", "12"],
        bo: ["4", "3", "4", "11", "12"],
        cy: ["2", "3", "1", "6", "12"],
        di: ["3", "missing", "excused", "3", "8"],
    }
    assert [row[3:] for row in totals("--drop", "1").values()] == [
        ["8", "8"],
        ["8", "8"],
        ["5", "8"],
        ["3", "4"],
    ]
