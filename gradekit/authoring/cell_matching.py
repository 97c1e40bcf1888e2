"""Find which cell of a sheet's new version each cell of a student's notebook corresponds to."""

import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher

from nbformat import NotebookNode

from gradekit.sheets.answer_boxes import BOX
from gradekit.sheets.solution_markers import BLANK
from gradekit.versions import CHECK, cell_digest, lines

ALIKE = 0.6  # from this share of words on, one cell is an edit of another
CALL = re.compile(r"""\.(check|numbers)\(\s*["'](\w+)["']""")
BOXED = re.compile(BOX.format(name=r"(\w+)"))
EMPTY_CELL = "# Your code here"
Cells = Sequence[NotebookNode]
Matches = dict[int, int]  # the index of a new cell, by the index of the student's


def match_cells(old: Cells, new: Cells, base: set[str], names: Collection[str]) -> Matches:
    """Match cells by equal text, then by what they answer or resemble, and then by position.

    `base` has the digests of the cells that the student was given, and `names` the questions.
    """
    matches = _equal_cells(old, new)
    given = base | {cell_digest(cell.source) for cell in new}
    written = [index for index, cell in enumerate(old) if cell.source.strip()]
    own = [index for index in written if cell_digest(old[index].source) not in given]
    changed_by_sheet = [index for index in written if cell_digest(old[index].source) in base]
    for index in [*own, *changed_by_sheet]:
        if index not in matches:
            likeness = {at: _likeness(old[index], new[at], names) for at in _free(new, matches)}
            if likeness and max(likeness.values()) >= ALIKE:
                matches[index] = max(likeness, key=likeness.__getitem__)
    for at in _free(new, matches):
        if _awaits_work(old, new, at, base):
            there = [index for index in _between(matches, at, len(old)) if index in own]
            fitting = [index for index in there if old[index].cell_type == new[at].cell_type]
            if fitting:
                matches[max(fitting, key=lambda index: _signs(old[index], new[at]))] = at
    return matches


def _free(new: Cells, matches: Matches) -> list[int]:
    """Return the indices of the new cells that have no match yet."""
    return [at for at in range(len(new)) if at not in matches.values()]


def checked_names(cells: Cells) -> set[str]:
    return {name for cell in cells for name in CHECK.findall(cell.source)}


def roles(cell: NotebookNode, names: Collection[str]) -> set[object]:
    """Return which of the questions `names` a cell answers, and which it checks or shows."""
    if cell.cell_type != "code":
        return {*BOXED.findall(cell.source)}
    made = re.findall(r"(?m)^(?:(?:def|class) +(\w+)|([\w, ]+)[:=])", cell.source)
    defined = {*re.findall(r"\w+", " ".join(map("".join, made)))}
    return {*defined.intersection(["login", *names]), *CALL.findall(cell.source)}


def _equal_cells(old: Cells, new: Cells) -> Matches:
    """Match equal cells in their order, and then those that have moved."""
    before, now = ([cell_digest(cell.source) for cell in cells] for cells in (old, new))
    blocks = SequenceMatcher(None, before, now, autojunk=False).get_matching_blocks()
    matches = {block.a + step: block.b + step for block in blocks for step in range(block.size)}
    for index, digest in enumerate(before):
        if index not in matches and old[index].source != EMPTY_CELL:
            free = [at for at in _free(new, matches) if now[at] == digest]
            if free:
                matches[index] = free[0]
    return matches


def _likeness(cell: NotebookNode, other: NotebookNode, names: Collection[str]) -> float:
    """Return 1 for cells of the same answer or check, and otherwise their share of equal words."""
    if cell.cell_type != other.cell_type or other.source == EMPTY_CELL:
        return 0
    if roles(cell, names) or roles(other, names):
        return 1 if roles(cell, names) & roles(other, names) else 0
    return SequenceMatcher(None, cell.source.split(), other.source.split()).ratio()


def _awaits_work(old: Cells, new: Cells, at: int, base: set[str]) -> bool:
    """Return whether the new cell `at` is a blank or a box, for a question that is not new."""
    cell = new[at]
    is_box = cell.cell_type != "code" and BOXED.search(cell.source)
    if is_box and cell_digest(cell.source) in base:
        return True
    if not is_box and not (cell.cell_type == "code" and BLANK.search(cell.source)):
        return False
    next_check = next((found for one in new[at:] if (found := checked_names([one]))), set())
    return next_check <= checked_names(old)


def _between(matches: Matches, at: int, count: int) -> list[int]:
    """Return the student's unmatched cells between the matched neighbours of the new cell `at`."""
    old_index = {new: old for old, new in matches.items()}
    above = max((new for new in old_index if new < at), default=None)
    start = 0 if above is None else old_index[above] + 1
    end = min((index for index in matches if index >= start), default=count)
    return list(range(start, end))


def _signs(cell: NotebookNode, blank: NotebookNode) -> tuple[bool, int]:
    """Return the signs that `cell` was this blank: an id from the sheet, and shared lines."""
    has_given_id = bool(re.fullmatch(r"cell-\d+", cell.get("id", "")))
    shared = {*lines([cell.source])} & {*lines([blank.source])}
    return has_given_id, len(shared)
