"""Format results as text for a terminal, and as HTML for a notebook or a web page."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape
from urllib.parse import unquote

from gradekit.sheets.judging import Result
from gradekit.sheets.questions import Question

LOOKS = {  # a sign and a word as well as a colour
    "passed": ("✓", "correct", "#009E73"),
    "failed": ("✗", "not correct yet", "#D55E00"),
    "borrowed": ("✗", "not allowed", "#D55E00"),
    "waiting": ("…", "waiting", "#E69F00"),
    "accepted": ("✎", "right form", "#0072B2"),
    "malformed": ("✗", "wrong form", "#D55E00"),
    "written": ("✎", "not checked here", "#8C8C8C"),
    "blank": ("○", "not answered", "#8C8C8C"),
}
READ_AGAIN = "Read again in the lecture:"
CELL = 'style="text-align:left;vertical-align:top;padding:2px 12px 2px 0"'


@dataclass(frozen=True, repr=False)
class Feedback:
    text: str
    html: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.html


@dataclass(frozen=True, repr=False)
class Prose:
    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        return self.text


def explain(
    result: Result,
    hints: Sequence[str] = (),
    objective: int | None = None,
    options: Mapping[str, str] | None = None,
    see: str = "",
    last: str = "",
) -> Feedback:
    """Format one question's result. In HTML, each hint opens from inside the one before it.

    `see` is a link to read if it failed, and `last` a line below the hints.
    """
    sign, word, color = LOOKS[result.status]
    if not result.points:
        word, result = "open question", replace(result, message="")
    head = f"{sign} {result.name}: {word}"
    worth = _worth(result) + (f", objective {objective}" if objective else "")
    groups = "   ".join(f"{'✓' if ok else '✗'} {group}" for group, ok in result.groups.items())
    listed = [f"({letter}) {text}" for letter, text in (options or {}).items()]
    lines = [*listed, *filter(None, [groups, *result.message.splitlines()])]
    facts = [f"{key + ':':10}{text}" for key, text in result.evidence.items()]
    facts = [fact.replace("\n", "\n" + " " * 14) for fact in facts]
    read = [f"{READ_AGAIN} {see}"] if see and result.status == "failed" else []
    text = "\n    ".join([f"{head} ({worth})", *lines, *facts, *read, *filter(None, [last])])
    rows = "".join(
        f'<tr><th {CELL}>{key}</th><td {CELL}><code style="white-space:pre-wrap">{escape(fact)}'
        "</code></td></tr>"
        for key, fact in result.evidence.items()
    )
    folded = ""
    for number, hint in reversed(list(enumerate(() if result.status == "passed" else hints, 1))):
        label = f"Hint {number} of {len(hints)}"
        folded = f"<details><summary>{label}</summary>{markup(hint)}{folded}</details>"
    if read:
        section = unquote(see.rpartition("#")[2]).replace("-", " ")
        link = f'<a href="{escape(see)}">{escape(section)}</a>'
        folded = f"<div>{READ_AGAIN} {link}</div>{folded}"
    folded += f"<div>{markup(last)}</div>" if last else ""
    body = "".join(f'<div style="white-space:pre-wrap">{markup(line)}</div>' for line in lines)
    table = f'<table style="margin:4px 0;table-layout:auto">{rows}</table>' if rows else ""
    table += "".join(_image(alt, svg) for alt, svg in result.pictures.items())
    return Feedback(text, _box(color, f"<b>{escape(head)}</b> ({worth}){body}{table}{folded}"))


def summarize(results: Sequence[Result], notes: Sequence[str] = (), exam: bool = False) -> Feedback:
    """Show the progress on a sheet, with a line for each question. An exam's has no score."""
    results = [result for result in results if result.points]
    head = _headline(results, exam)
    if any(result.status == "written" for result in results):
        notes = [
            *notes,
            "A person will mark your written answers. An empty answer gets 0 points.",
        ]
    rows = [(f"{LOOKS[r.status][0]} {r.name}", LOOKS[r.status][1], _worth(r)) for r in results]
    notes = [*(_waiting(result) for result in results if result.waits_for), *notes]
    width = max((len(row[0]) for row in rows), default=0)
    lines = (f"  {name:{width}}  {word:18}{points}" for name, word, points in rows)
    table = "".join(
        "<tr>" + "".join(f"<td {CELL}>{escape(cell)}</td>" for cell in row) + "</tr>"
        for row in rows
    )
    below = "".join(f"<div>{markup(note)}</div>" for note in notes)
    color = LOOKS["passed" if all(result.status == "passed" for result in results) else "blank"][2]
    html = _box(color, f'<b>{head}</b><table style="margin:4px 0">{table}</table>{below}')
    return Feedback("\n".join([head, *lines, *notes]), html)


def _headline(results: Sequence[Result], exam: bool) -> str:
    checked = [result for result in results if result.status != "written"]
    if exam:
        head = f"{sum(r.is_done for r in checked)} of {len(checked)} answers have the right form"
    else:
        passed = sum(result.status == "passed" for result in checked)
        total = _points(sum(r.score for r in checked), sum(r.points for r in checked))
        head = f"{passed} of {len(checked)} questions correct, {total}"
        if accepted := sum(result.status == "accepted" for result in checked):
            head += f"; {accepted} more with the right form"
    if written := len(results) - len(checked):
        head += f"; {written} written answer{'s' if written > 1 else ''} not checked here"
    return head


def _waiting(result: Result) -> str:
    names = " and ".join(f"`{name}`" for name in result.waits_for)
    more = result.points - result.score
    return (
        f"`{result.name}` waits for {names}, which it uses. If your code for `{result.name}` is "
        f"correct, you get {round(more, 2):g} more point{'' if more == 1 else 's'} for it when "
        "the sheet is graded."
    )


def markup(text: str) -> str:
    """Convert text to HTML, with `backticks` as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def _worth(result: Result) -> str:
    if not result.points:
        return "no points"
    points = _points(result.score, result.points)
    has_no_score = result.status in ("accepted", "malformed", "written")
    return f"up to {points.partition(' of ')[2]}" if has_no_score else points


def _points(score: float, points: float) -> str:
    return f"{round(score, 2):g} of {points:g} point{'' if points == 1 else 's'}"


def _image(alt: str, svg: str) -> str:
    style = "max-width:100%;height:auto;margin:0 8px 4px 0;vertical-align:top;display:inline-block"
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    return f'<img alt="{escape(alt)}" style="{style}" src="{source}">'


def _box(color: str, inside: str) -> str:
    style = f"border-left:5px solid {color};padding:4px 12px;line-height:1.5"
    return f'<div class="tex2jax_ignore" style="{style}">{inside}</div>'


def options_as_markdown(quiz: Question) -> str:
    """Write a quiz's options as Markdown. Special characters outside `backticks` are escaped."""
    special = re.compile(r"`[^`]+`|([\\`*_$<&~\[\]])")
    return "".join(
        f"\n\n**({letter})** " + special.sub(lambda m: f"&#{ord(m[1])};" if m[1] else m[0], text)
        for letter, text in quiz.options.items()
    )
