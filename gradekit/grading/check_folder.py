"""`lecturekit check FOLDER`: a student's progress on every sheet, and what to do next."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import unquote

from gradekit.errors import SheetError
from gradekit.grading.check_sheet import Checked, check_notebook, read_sheet
from gradekit.notebooks import read_blank
from gradekit.sheets.feedback import LOOKS
from gradekit.sheets.judging import Result
from gradekit.sheets.questions import exercises_in, practice_path, read_practice

BAR = 10


def check_folder(folder: Path, say: Callable[[str], None], exercises: Path) -> bool:
    """Report the progress on each sheet, and return whether every answer passes."""
    folder = exercises_in(folder)
    copies = defaultdict[str, list[Path]](list)
    for path in sorted(folder.glob("[!.]*.ipynb"), key=lambda path: path.stat().st_mtime):
        try:
            document = read_sheet(path)
            for sheet in document.sheets[:1]:
                blank = read_blank(folder, sheet)
                given = [c.source for c in blank.cells if c.cell_type == "code"] if blank else []
                is_begun = [*filter(str.strip, document.cells.values())] != given
                copies[sheet] += [path] if is_begun else []
        except SheetError as error:
            say(f"Left out: {error}")
    names = {*copies, *(path.stem for path in practice_path(folder, "").parent.glob("[!.]*.json"))}
    if not names:
        raise SheetError(f"{folder} holds no exercise sheet.")
    sheets = []
    for sheet in sorted(names):
        try:
            sheets.append(_checked(folder, sheet, copies[sheet], exercises))
        except SheetError as error:
            say(f"Left out: {error}")
            continue
        say("\n".join(_lines(sheet, sheets[-1], copies[sheet])))
    say(f"\n{_next_step(sheets)}")
    return len(sheets) == len(names) and all(one.is_done for one in sheets)


def _checked(folder: Path, sheet: str, copies: list[Path], exercises: Path) -> Checked:
    """Check the copy that was saved last. An untouched sheet is not run."""
    if copies:
        return check_notebook(copies[-1], exercises)
    questions = [question for question in read_practice(folder, sheet) if question.points]
    results = [Result(question.name, question.points, "blank") for question in questions]
    return Checked(folder / f"{sheet}.ipynb", questions, results)


def _lines(sheet: str, checked: Checked, copies: list[Path]) -> Iterator[str]:
    is_unclear = checked.path.stem != sheet or len(copies) > 1
    whose = f", in {checked.path.name}" if is_unclear else ""
    score, points = sum(r.score for r in checked.results), sum(r.points for r in checked.results)
    head = f"{'✓' if checked.is_done else '…'} {sheet}: {score:.3g} of {points:g} points{whose}"
    yield head if copies else f"○ {sheet}: not begun"
    aims = defaultdict[tuple[int, str], list[Result]](list)
    for question, result in zip(checked.questions, checked.results, strict=True):
        number = question.objective or 0
        aims[number, question.aim or (f"objective {number}" if number else "other")].append(result)
    for (_, aim), results in sorted(aims.items()):
        done = sum(result.is_done for result in results)
        bar = "#" * (BAR * done // len(results))
        yield f"    {bar:·<{BAR}} {done} of {len(results)}  {aim}"
        left = [f"{LOOKS[r.status][0]} {r.name}" for r in results if not r.is_done]
        if left and copies:
            yield f"    {'':{BAR}} {'   '.join(left)}"
    if checked.outdated:
        yield f"    {checked.outdated}"


def _next_step(sheets: list[Checked]) -> str:
    """Suggest what to do next: a begun sheet comes first, and in it a wrong answer."""
    left = [one for one in sheets if not one.is_done]
    if not left:
        return "Every answer that could be checked passes."
    sheet = next((one for one in left if any(r.status != "blank" for r in one.results)), left[0])
    pairs = [
        pair for pair in zip(sheet.questions, sheet.results, strict=True) if not pair[1].is_done
    ]
    question, result = min(pairs, key=lambda pair: pair[1].status in ("blank", "waiting"))
    verb = "answer" if result.status == "blank" else "correct"
    step = f"Next: open {sheet.path}, and {verb} `{question.name}`."
    file, _, section = question.see_from(sheet.path.parent).partition("#")
    if file and section:
        lecture = os.path.normpath(sheet.path.parent / file)
        step += f'\nIt uses the section "{unquote(section).replace("-", " ")}" in {lecture}.'
    return step
