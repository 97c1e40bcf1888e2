"""Find each written answer in a notebook, with notes if the answer may be somewhere else."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from gradekit.grading.key.answer_key import AnswerKey
from gradekit.grading.manual.rendering import with_pictures
from gradekit.grading.submissions.documents import Cell, Document, read_cell
from gradekit.sheets.answer_boxes import BOX, FIRST_PLACEHOLDER, as_first_worded
from gradekit.sheets.exam_form import EXAM_NOTICE
from gradekit.versions import LINK

MARKER = re.compile(BOX.format(name=r"(\w+)"))
CHECK = re.compile(r"""\.check\(\s*["'](\w+)["']|\.summary\(""")
CHECK_LINE = re.compile(r"""^(\w+\.check\(["']\w+["']\))$""", re.MULTILINE)
LINK_OR_PICTURE = re.compile(rf"!?{LINK.pattern}")
EXPORTED = re.compile(r'((?:\n#.*)+)|(?s:(.*?)(?:"""|\Z))')  # Markdown as comments or as a string


@dataclass(frozen=True)
class Answer:
    cells: list[Cell]
    notes: list[str]  # for the marker
    is_untouched: bool = False


class Given:
    """The cells that students were given, for telling them from a student's own.

    `release` turns a link or a picture into its words if the file is not handed out. So the sheet's
    own links are compared by their words. Any other link or picture is the student's work.
    """

    def __init__(self, key: AnswerKey) -> None:
        texts = [EXAM_NOTICE, *(read_cell(cell).text for cell in key.handout)]
        links = (link for text in texts for link in LINK_OR_PICTURE.finditer(text))
        self._links = {link[0]: link[1] for link in links if "attachment:" not in link[2]}
        self._texts = {self.words(text) for text in texts}

    def __contains__(self, cell: Cell) -> bool:
        return self.words(cell.text) in self._texts

    def words(self, text: str) -> str:
        """Return `text` in a form that is the same in every hand-out of the sheet."""
        for link, words in self._links.items():
            text = text.replace(link, words)
        return " ".join(as_first_worded(text).split())


def written_answers(document: Document, key: AnswerKey) -> dict[str, Answer]:
    """Return the answer to each written question, by the question's name."""
    cells = [part for cell in document.seen for part in _unexported(cell) if part.text.strip()]
    given = Given(key)
    stretches = {name: _stretch(name, cells, given, key) for name in key.models}
    taken = {index for stretch, _ in stretches.values() for index in stretch}
    outside = (cell for index, cell in enumerate(cells) if index not in taken)
    strays = [cell for cell in outside if not cell.is_code and cell not in given]
    other_files = document.files.keys() - {*key.files, f"practice/{key.sheet}.json"}
    answers = {}
    for name, (stretch, doubt) in stretches.items():
        found = [cells[index] for index in stretch if _is_work(cells[index], given)]
        notes = [doubt] if doubt else []
        notes += _notes(name, document, strays, bool(other_files) and not found)
        shown = [_without_the_box(cell, _prompt(name, key), given) for cell in found + strays]
        shown = [with_pictures(cell, document.file) for cell in shown]
        answers[name] = Answer(shown, notes, is_untouched=not found and not notes)
    return answers


def _is_work(cell: Cell, given: Given) -> bool:
    """Tell whether the student wrote this cell, or drew a figure with it."""
    return cell not in given or (cell.is_code and bool(cell.pictures))


def _notes(name: str, document: Document, strays: list[Cell], may_be_a_file: bool) -> Iterator[str]:
    """Tell the marker where else the answer may be."""
    if strays:
        numbers = ", ".join(str(cell.number) for cell in strays[:20])
        yield f"Text from elsewhere in the notebook is shown last (cell {numbers})."
    if may_be_a_file:
        yield "The box is untouched, but other files were handed in with the notebook."
    if any(name in MARKER.findall(code) for code in document.cells.values()):
        yield "The box came as code alone, as in a script, so pictures may be lost."


def _prompt(name: str, key: AnswerKey) -> str:
    return read_cell(key.prompts.get(name, {})).text


def _stretch(name: str, cells: list[Cell], given: Given, key: AnswerKey) -> tuple[range, str]:
    """Return the indices of the cells that hold an answer, and a note if they are a guess.

    They run from the box to its check, and on through any new cells below the check.
    """
    boxes = [i for i, cell in enumerate(cells) if name in MARKER.findall(cell.text)]
    checks = [i for i, cell in enumerate(cells) if cell.is_code and CHECK.search(cell.text)]
    own_checks = [i for i in checks if name in CHECK.findall(cells[i].text)]
    starts = boxes or _likely_starts(given.words(_prompt(name, key)), cells, given)
    if not starts and own_checks:  # start below the previous question's check
        starts = [max((i + 1 for i in checks if i < own_checks[0]), default=0)]
    if not starts:
        return range(len(cells)), "The answer box was not found, so this is the whole notebook."
    end = next((i for i in checks if i >= starts[-1]), len(cells) - 1)
    is_sure = len(boxes) == 1 and end in own_checks
    while end + 1 < len(cells) and not _ends_an_answer(cells[end + 1], given, key):
        end += 1
    doubt = "The box or its check is gone or doubled, so this is a guess. `w` shows all cells."
    return range(starts[0], end + 1), "" if is_sure else doubt


def _likely_starts(prompt: str, cells: list[Cell], given: Given) -> list[int]:
    """Return the indices of the cells that hold the question's text."""
    return [i for i, cell in enumerate(cells) if prompt and prompt in given.words(cell.text)]


def _ends_an_answer(cell: Cell, given: Given, key: AnswerKey) -> bool:
    """Tell whether a cell is one of the sheet's, or belongs to another question."""
    if cell in given or ".numbers(" in cell.text or CHECK.search(cell.text):
        return True
    return bool(MARKER.search(cell.text) or Document({"": cell.text}).names(key.points))


def _unexported(cell: Cell) -> Iterator[Cell]:
    """Split the code of an exported script, so that each box in it is a text cell again."""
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


def _without_the_box(cell: Cell, prompt: str, given: Given) -> Cell:
    """Remove the question, the box's comment line and the placeholder from a text cell."""
    if cell.is_code:
        return cell
    text = cell.text.removeprefix(prompt)
    if (box := MARKER.search(text)) and given.words(text[: box.start()]) == given.words(prompt):
        text = text[box.start() :]
    text = as_first_worded(MARKER.sub("", text)).replace(FIRST_PLACEHOLDER, "")
    return replace(cell, text=text.strip("\n"))
