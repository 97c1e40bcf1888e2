"""The report on the class, and what all pages share. Each is one file with no script."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import mean, median
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from gradekit.grading.classlists.gradebook import Change
from gradekit.grading.classlists.spreadsheets import number
from gradekit.grading.key.answer_key import AnswerKey
from gradekit.grading.results.grades import NO_OVERRIDE, TOTAL, Grade, Marks
from gradekit.sheets.feedback import Feedback, explain, markup

BINS = 10
COMMON_MISTAKES = 10

TEMPLATES = Environment(
    loader=PackageLoader("gradekit.grading"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters |= {"number": number, "words": lambda text: Markup(markup(text))}


def diagnoses(marks: Marks, key: AnswerKey) -> dict[str, Feedback]:
    """Return the check's feedback on each answer, and say if a correct function stood in."""
    told = {}
    for result, question in zip(marks.results, key.questions, strict=False):
        if names := " and ".join(f"`{name}`" for name in marks.stand_ins.get(result.name, [])):
            note = (
                f"Marked with a correct {names} in place of yours, so that one mistake costs once."
            )
            result = replace(result, message=f"{result.message}\n{note}".strip())
        told[result.name] = explain(result, question.hints, question.objective)
    return told


def report_page(
    grades: Sequence[Grade],
    key: AnswerKey,
    pages: Mapping[str, str],
    confinement: str,
    notices: Sequence[str],
    changes: Sequence[Change],
    steps: Sequence[str],
) -> str:
    scores = [grade.score for grade in grades if grade.score is not None and not grade.is_excused]
    marked = [grade for grade in grades if grade.automatic]
    most = key.total
    mistakes = Counter(pair for grade in marked for pair in grade.mistakes.items())
    return TEMPLATES.get_template("report.html").render(
        key=key,
        grades=grades,
        pages=pages,
        confinement=confinement,
        notices=notices,
        changes=changes,
        steps=steps,
        adjustments={g.student: g.overrides.get(TOTAL, NO_OVERRIDE).adjustments for g in grades},
        statuses=Counter(grade.status for grade in grades),
        averages=(mean(scores), median(scores)) if scores else None,
        bins=np.histogram(np.clip(np.add(scores, 1e-9), 0, most), BINS, (0, most))[0].tolist(),
        questions=difficulties(marked, key) if marked else [],
        mistakes=sorted(mistakes.items(), key=lambda item: (-item[1], item[0]))[:COMMON_MISTAKES],
        untouched=[g for g in marked if len(g.blanks) == len(g.automatic) and not g.is_fixed],
    )


def difficulties(marked: Sequence[Grade], key: AnswerKey) -> list[dict[str, Any]]:
    """Return each question's mean share of points and its full and blank counts, hardest first."""
    rows = []
    for name, question in key.columns.items():
        shares = [grade.scores[name] / question.points for grade in marked if name in grade.scores]
        if not shares or any(name in g.automatic and name not in g.scores for g in marked):
            continue  # not all marked yet, so the untouched boxes would make it look too hard
        full = sum(share > 0.9999 for share in shares)
        blank = sum(question.name in grade.blanks for grade in marked)
        rows.append({"question": question, "share": mean(shares), "full": full, "blank": blank})
    return sorted(rows, key=lambda row: row["share"])
