"""What a student is told, with one final mark: as a page, and as Markdown for a notebook."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from textwrap import dedent

from markupsafe import Markup

from lecturekit.grading.classlists.spreadsheets import number
from lecturekit.grading.exam import Exam
from lecturekit.grading.results.grades import TOTAL, UNSEEN, Grade, Marks
from lecturekit.grading.results.pages import TEMPLATES, diagnoses
from lecturekit.sheets.feedback import Feedback

FRESH = (
    "Functions were tried on new inputs. Each group of inputs that passes earns its share of the "
    "points."
)
FAULTS = (
    "The rest of the notebook ran without them. They cost nothing unless an answer needed them."
)
PENDING = (
    "Your assistant is still to look at what you handed in. Until then, any score that you see "
    "for this sheet is provisional."
)


@dataclass(frozen=True)
class Shown:
    """A question and the student's answer to it."""

    html: Markup = Markup()
    asked: str = ""  # the instructor's Markdown
    own: str = ""  # the student's text


@dataclass(frozen=True)
class Note:
    title: str
    text: str


@dataclass(frozen=True)
class Section:
    name: str
    check: Feedback | None  # the grader's verdict, where it stands
    found: str  # what the grader found, where a person has changed its score
    answer: Shown
    note: Note | None


@dataclass(frozen=True)
class Letter:
    sheet: str
    student: str
    file: str
    headline: str
    notes: list[Note]
    sections: list[Section]
    faults: list[str]

    @property
    def html(self) -> str:
        page = TEMPLATES.get_template("feedback.html")
        return page.render(vars(self), about_inputs=FRESH, about_faults=FAULTS)

    def markdown(self) -> Iterator[str]:
        """A block for each cell. All that a student or an assistant wrote is fenced, as text."""
        about = f"Sheet {self.sheet}, for {self.student}" + f", from {self.file}" * bool(self.file)
        yield "\n\n".join([f"# Feedback: {self.headline}", _fenced(about), *map(_note, self.notes)])
        if self.sections:
            yield f"## Your answers\n\n{FRESH}"
        for one in self.sections:
            parts = [f"### `{one.name}`", one.answer.asked]
            parts += ["Your answer:", _fenced(one.answer.own)] * bool(one.answer.own)
            if found := one.check.text if one.check else one.found:
                parts += ["The grader's check:", _fenced(found)]
            yield "\n\n".join(filter(None, [*parts, _note(one.note) if one.note else ""]))
        if self.faults:
            faults = _fenced("\n".join(self.faults))
            yield f"## Lines that did not run to their end\n\n{FAULTS}\n\n{faults}"


def letter(
    grade: Grade, file: str, marks: Marks, exam: Exam, answers: Mapping[str, Shown]
) -> Letter:
    told = diagnoses(marks, exam) if grade.scores or grade.waits else {}
    points = exam.points
    sections = []
    for name in dict.fromkeys([*told, *filter(grade.overrides.__contains__, exam.points)]):
        row, check, found = grade.overrides.get(name, UNSEEN), told.get(name), ""
        is_changed = row.score is not None or name in grade.unadjusted
        if is_changed and check and name not in exam.models:
            is_wrong = max(grade.automatic.get(name, 0), grade.scores[name]) < points[name]
            found = dedent(check.text.partition("\n")[2]) * is_wrong
        worth = f": {_out_of(grade.scores.get(name), points[name])}" * is_changed
        lines = [f"• {text} ({size:+g})" for text, size in row.items]
        text = "\n".join(filter(None, [*lines, row.comment, *_sums(grade, name)]))
        note = Note(f"From your assistant{worth}.", text) if worth or text else None
        answer = answers.get(name, Shown()) if check else Shown()
        sections.append(Section(name, None if is_changed else check, found, answer, note))
    headline = _out_of(grade.score, sum(exam.points.values()))
    if grade.is_excused or grade.score is None:
        headline = "Excused from this sheet" if grade.is_excused else "No score yet"
    elif grade.reasons:
        headline = f"Provisional: {headline}"
    faults = marks.faults if told else []
    return Letter(exam.sheet, grade.student, file, headline, [*_notes(grade)], sections, faults)


def pending(full: Letter, grade: Grade) -> Letter:
    """For a case that is not settled: no mark, and no flag but why a file could not be read."""
    why = grade.reasons if grade.status == "unreadable" else []
    note = Note("Not final.", "\n".join([PENDING, *why]))
    return Letter(full.sheet, full.student, full.file, "No final mark yet", [note], [], [])


def _notes(grade: Grade) -> Iterator[Note]:
    if grade.is_excused and grade.scores:
        yield Note("Only for you to learn from.", "The scores below do not count.")
    comment = grade.overrides.get(TOTAL, UNSEEN).comment
    if grade.is_fixed and not grade.is_excused:
        instead = "It takes the place of the sum of the scores below." * bool(grade.scores)
        text = "\n".join(filter(None, [comment, instead]))
        yield Note("From your assistant, who set the total.", text)
    elif comment:
        yield Note("From your assistant.", comment)
    if not grade.is_excused and (sums := "\n".join(_sums(grade, TOTAL))):
        yield Note("How your score comes about.", sums)
    if grade.reasons and not grade.is_excused:
        yield Note("Flagged for your assistant.", "\n".join(grade.reasons))


def _sums(grade: Grade, name: str) -> Iterator[str]:
    """The steps from a score to the adjusted one."""
    if (before := grade.unadjusted.get(name)) is None:
        return
    yield f"Before adjustments: {number(before)}"
    for one in grade.overrides[name].adjustments:
        share = f" ({one.amount:+g}% of {number(before)})" * one.is_percent
        yield f"{round(one.of(before), 2):+g}{share}{': ' * bool(one.reason)}{one.reason}"
    if abs(held := grade.held_back(name)) > 0.005:
        yield f"A score goes no {'higher than full marks' if held > 0 else 'lower than 0'}."


def _out_of(score: float | None, points: float) -> str:
    return f"{number(score)} of {number(points)} point{'s' * (points != 1)}"


def _note(note: Note) -> str:
    return f"**{note.title}**\n\n{_fenced(note.text)}".strip()


def _fenced(text: str) -> str:
    """Text that nothing in it can turn into Markdown, HTML or maths."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}" if text else ""
