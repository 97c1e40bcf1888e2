"""Find a written answer from the cells' sources alone, and say so if it may lie elsewhere."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from lecturekit.grading.exam import Exam
from lecturekit.grading.submissions.documents import Cell, Document, read_cell
from lecturekit.sheets.answer_boxes import BOX, FIRST_PLACEHOLDER, as_first_worded

MARKER = re.compile(BOX.format(name=r"(\w+)"))
CHECK = re.compile(r"""\.check\(\s*["'](\w+)["']|\.summary\(""")
CHECK_LINE = re.compile(r"""^(\w+\.check\(["']\w+["']\))$""", re.MULTILINE)
EXPORTED = re.compile(r'((?:\n#.*)+)|(?s:(.*?)(?:"""|\Z))')  # Markdown as comments or as a string


@dataclass(frozen=True)
class Answer:
    cells: list[Cell]
    notes: list[str]  # for the marker
    is_untouched: bool = False


def written_answers(document: Document, exam: Exam) -> dict[str, Answer]:
    cells = [part for cell in document.seen for part in _unexported(cell) if part.text.strip()]
    given = {_words(read_cell(cell).text) for cell in exam.handout}
    stretches = {name: _stretch(name, cells, given, exam) for name in exam.models}
    taken = {index for stretch, _ in stretches.values() for index in stretch}
    own = [index for index, cell in enumerate(cells) if _words(cell.text) not in given]
    strays = [cells[index] for index in own if index not in taken and not cells[index].is_code]
    others = document.files.keys() - {*exam.files, f"practice/{exam.sheet}.json"}
    answers = {}
    for name, (stretch, doubt) in stretches.items():
        prompt = read_cell(exam.prompts.get(name, {})).text
        drawn = [index for index in stretch if cells[index].is_code and cells[index].pictures]
        found = [cells[index] for index in sorted({*own, *drawn}.intersection(stretch))]
        shown = [_without_the_box(cell, prompt) for cell in found + strays]
        notes = [doubt] if doubt else []
        if strays:
            numbers = ", ".join(str(cell.number) for cell in strays[:20])
            notes.append(f"Text from elsewhere in the notebook is shown last (cell {numbers}).")
        if others and not found:
            notes.append("The box is untouched, but other files were handed in with the notebook.")
        if any(name in MARKER.findall(code) for code in document.cells.values()):
            notes.append("The box came as code alone, as in a script, so pictures may be lost.")
        answers[name] = Answer(shown, notes, not found and not notes)
    return answers


def _stretch(name: str, cells: list[Cell], given: set[str], exam: Exam) -> tuple[range, str]:
    """From the box to its check and the new cells below that, and any doubt about this."""
    boxes = [i for i, cell in enumerate(cells) if name in MARKER.findall(cell.text)]
    checks = [i for i, cell in enumerate(cells) if cell.is_code and CHECK.search(cell.text)]
    own_checks = [i for i in checks if name in CHECK.findall(cells[i].text)]
    prompt = _words(read_cell(exam.prompts.get(name, {})).text)
    asked = [i for i, cell in enumerate(cells) if prompt and prompt in _words(cell.text)]
    below_the_last = [max((i + 1 for i in checks if i < own), default=0) for own in own_checks[:1]]
    if not (starts := boxes or asked or below_the_last):
        return range(len(cells)), "The answer box was not found, so this is the whole notebook."
    end = next((i for i in checks if i >= starts[-1]), len(cells) - 1)
    is_sure = len(boxes) == 1 and end in own_checks
    for cell in cells[end + 1 :]:
        is_the_sheets = _words(cell.text) in given or ".numbers(" in cell.text
        is_another = MARKER.search(cell.text) or Document({"": cell.text}).names(exam.points)
        if is_the_sheets or is_another or CHECK.search(cell.text):
            break
        end += 1
    doubt = "The box or its check is gone or doubled, so this is a guess. `w` shows all cells."
    return range(starts[0], end + 1), "" if is_sure else doubt


def _unexported(cell: Cell) -> Iterator[Cell]:
    """A box that a script holds among its code becomes a cell of text again."""
    if not (cell.is_code and MARKER.search(cell.text)):
        yield cell
        return
    for part in CHECK_LINE.split(cell.text):
        if (box := MARKER.search(part)) and (below := EXPORTED.match(part, box.end())):
            text = re.sub(r"(?m)^# ?", "", below[1]) if below[1] else below[2]
            yield Cell(cell.number, True, part[: box.start()])
            yield Cell(cell.number, False, box[0] + text)
            part = part[below.end() :]
        yield replace(cell, text=part)


def _without_the_box(cell: Cell, prompt: str) -> Cell:
    text = as_first_worded(MARKER.sub("", cell.text.removeprefix(prompt)))
    text = text.replace(FIRST_PLACEHOLDER, "")
    return cell if cell.is_code else replace(cell, text=text.strip("\n"))


def _words(text: str) -> str:
    return " ".join(as_first_worded(text).split())
