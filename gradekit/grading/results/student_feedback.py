"""A student's feedback, as a web page and as Markdown for a notebook."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from textwrap import dedent

from markupsafe import Markup

from gradekit.grading.classlists.spreadsheets import number
from gradekit.grading.key.answer_key import AnswerKey
from gradekit.grading.results.grades import NO_OVERRIDE, TOTAL, Grade, Marks
from gradekit.grading.results.report import TEMPLATES, diagnoses
from gradekit.sheets.feedback import Feedback

FRESH = (
    "Functions were tried on new inputs. Each group of inputs that passes earns its share of the "
    "points."
)
FAULTS = "The grader skipped these lines. They cost no points unless an answer needed them."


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
    check: Feedback | None  # the grader's verdict, unless a person has changed the score
    found: str  # what the grader found, if a person has changed the score
    answer: Shown
    note: Note | None

    def markdown(self) -> str:
        parts = [f"### `{self.name}`", self.answer.asked]
        if self.answer.own:
            parts += ["Your answer:", _fenced(self.answer.own)]
        if found := self.check.text if self.check else self.found:
            parts += ["The grader's check:", _fenced(found)]
        if self.note:
            parts.append(_note(self.note))
        return "\n\n".join(filter(None, parts))


@dataclass(frozen=True)
class StudentFeedback:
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
        """Yield the Markdown of each cell. Students' and assistants' text stays plain."""
        about = f"Sheet {self.sheet}, for {self.student}"
        if self.file:
            about += f", from {self.file}"
        yield "\n\n".join([f"# Feedback: {self.headline}", _fenced(about), *map(_note, self.notes)])
        if self.sections:
            yield f"## Your answers\n\n{FRESH}"
        yield from (section.markdown() for section in self.sections)
        if self.faults:
            faults = _fenced("\n".join(self.faults))
            yield f"## Lines that did not run to their end\n\n{FAULTS}\n\n{faults}"


def feedback_for(
    grade: Grade, file: str, marks: Marks, key: AnswerKey, answers: Mapping[str, Shown]
) -> StudentFeedback:
    """Put together a student's feedback on the `file` that they handed in."""
    told = diagnoses(marks, key) if grade.scores or grade.waits else {}
    overridden = [name for name in key.points if name in grade.overrides]
    sections = [
        _section(name, grade, key, told.get(name), answers.get(name, Shown()))
        for name in dict.fromkeys([*told, *overridden])
    ]
    headline = _headline(grade, key.total)
    faults = marks.faults if told else []
    return StudentFeedback(
        key.sheet, grade.student, file, headline, [*_notes(grade)], sections, faults
    )


def _headline(grade: Grade, most: float) -> str:
    if grade.is_excused:
        return "Excused from this sheet"
    if grade.score is None:
        return "No score yet"
    score = _out_of(grade.score, most)
    return f"Provisional: {score}" if grade.reasons else score


def _section(
    name: str, grade: Grade, key: AnswerKey, check: Feedback | None, answer: Shown
) -> Section:
    """Describe one question. If a person has changed its score, the grader's score is left out."""
    row, points = grade.overrides.get(name, NO_OVERRIDE), key.points[name]
    items = [f"• {text} ({size:+g})" for text, size in row.items]
    text = "\n".join(filter(None, [*items, row.comment, *_calculation(grade, name)]))
    answer = answer if check else Shown()
    if row.score is None and name not in grade.unadjusted:
        return Section(
            name, check, "", answer, Note("From your assistant.", text) if text else None
        )
    found = ""
    if check and name not in key.models:
        is_wrong = max(grade.automatic.get(name, 0), grade.scores[name]) < points
        found = dedent(check.text.partition("\n")[2]) if is_wrong else ""
    title = f"From your assistant: {_out_of(grade.scores.get(name), points)}."
    return Section(name, None, found, answer, Note(title, text))


def _notes(grade: Grade) -> Iterator[Note]:
    if grade.is_excused and grade.scores:
        yield Note("This feedback is for your information.", "The scores below do not count.")
    comment = grade.overrides.get(TOTAL, NO_OVERRIDE).comment
    if grade.is_fixed and not grade.is_excused:
        instead = "It takes the place of the sum of the scores below." if grade.scores else ""
        text = "\n".join(filter(None, [comment, instead]))
        yield Note("From your assistant, who set the total.", text)
    elif comment:
        yield Note("From your assistant.", comment)
    if not grade.is_excused and (sums := "\n".join(_calculation(grade, TOTAL))):
        yield Note("How your score was calculated.", sums)
    if grade.reasons and not grade.is_excused:
        yield Note("Flagged for your assistant.", "\n".join(grade.reasons))


def _calculation(grade: Grade, name: str) -> Iterator[str]:
    """Explain, a line for each step, how adjustments changed a score."""
    if (before := grade.unadjusted.get(name)) is None:
        return
    yield f"Before adjustments: {number(before)}"
    for one in grade.overrides[name].adjustments:
        share = f" ({one.amount:+g}% of {number(before)})" if one.is_percent else ""
        reason = f": {one.reason}" if one.reason else ""
        yield f"{round(one.of(before), 2):+g}{share}{reason}"
    if abs(held := grade.held_back(name)) > 0.005:
        yield f"A score goes no {'higher than full marks' if held > 0 else 'lower than 0'}."


def _out_of(score: float | None, points: float) -> str:
    return f"{number(score)} of {number(points)} {'point' if points == 1 else 'points'}"


def _note(note: Note) -> str:
    return f"**{note.title}**\n\n{_fenced(note.text)}".strip()


def _fenced(text: str) -> str:
    """Put text into a code fence, so that none of it is read as Markdown, HTML or maths."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}" if text else ""
