"""Carry a student's answers and own cells into a newer version of their sheet."""

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from difflib import get_close_matches

from nbformat import NotebookNode
from nbformat.v4 import new_raw_cell

from gradekit.authoring.cell_matching import ALIKE, BOXED, CALL, checked_names, match_cells, roles
from gradekit.sheets.answer_boxes import BOX, FIRST_PLACEHOLDER, PLACEHOLDER
from gradekit.sheets.clicked_options import saved_text
from gradekit.sheets.judging import letters
from gradekit.sheets.questions import Question
from gradekit.sheets.solution_markers import BLANK
from gradekit.sheets.stamps import stamp_of
from gradekit.versions import CHECK, OPTION, asked, cell_digest, lines

ASIDE = "Your version of a cell that the sheet has changed or dropped. It does not run.\n\n"


@dataclass
class Update:
    """Merges the student's notebook, `old`, into the unanswered new version of the sheet."""

    old: NotebookNode
    new: NotebookNode
    questions: list[Question]
    clicked: Mapping[str, str]  # quiz letters, in a sheet of format 1
    notes: list[str] = field(default_factory=list)

    def merged(self) -> NotebookNode:
        """Return the new sheet with the student's work in it, and fill `notes` for the student."""
        names, base = {question.name for question in self.questions}, self._base()
        dropped = checked_names(self.old.cells) - names
        matches = match_cells(self.old.cells, self.new.cells, base, names)
        given = base | {cell_digest(cell.source) for cell in self.new.cells}
        # Each new cell, and then the student's own cells that follow it.
        groups = [[deepcopy(cell)] for cell in self.new.cells]
        group = groups[0]
        for index, cell in enumerate(self.old.cells):
            if index in matches:
                group = groups[matches[index]]
            if cell_digest(cell.source) in given or not cell.source.strip():
                continue
            if index in matches:
                self._carry(cell, index + 1, group, base)
            elif _serves(cell, dropped):
                group.append(self._set_aside(cell, index + 1))
            else:
                group.append(deepcopy(cell))
        merged = deepcopy(self.new)
        merged.cells = [cell for group in groups for cell in group]
        merged.metadata.update(self.old.metadata, lecturekit=self.new.metadata.lecturekit)
        self.notes[:0] = [
            *self._changes(merged),
            *(f"`{name}` is no longer asked." for name in sorted(dropped)),
        ]
        return merged

    def _carry(
        self, cell: NotebookNode, number: int, group: list[NotebookNode], base: set[str]
    ) -> None:
        """Put a cell that the student has edited into the `group` of its new version."""
        new = group[0]
        if new.cell_type != "code" and BOXED.search(new.source):
            _fill_box(new, cell, base)
        elif cell_digest(new.source) in base:
            group[0] = deepcopy(cell)
        elif BLANK.search(new.source):
            group[0] = deepcopy(cell)
            given = (line for line in new.source.splitlines() if not BLANK.search(line))
            if not {*lines(given)} <= {*lines([cell.source])}:
                group.append(new_raw_cell(f"The new sheet has:\n\n{new.source}"))
                self.notes.append(f"Compare your cell {number} with the new one, below it.")
        else:
            group.append(self._set_aside(cell, number))

    def _set_aside(self, cell: NotebookNode, number: int) -> NotebookNode:
        self.notes.append(f"Your cell {number} is kept as text, as the sheet has changed.")
        return new_raw_cell(ASIDE + cell.source)

    def _base(self) -> set[str]:
        """Return the digests of the cells that the student was given.

        If the student's version is not recorded, the cells' ids tell which were given.
        """
        before, version = stamp_of(self.old), stamp_of(self.old).get("version")
        known = stamp_of(self.new).get("cells", {}) | before.get("cells", {})
        if version in known or not before:
            return set((known.get(version) or " ".join(known.values())).split())
        return {
            cell_digest(cell.source)
            for cell in self.old.cells
            if re.fullmatch(r"cell-\d+", cell.get("id", ""))
            and (cell.cell_type == "markdown" or CHECK.fullmatch(cell.source))
            and not BOXED.search(cell.source)
        }

    def _changes(self, merged: NotebookNode) -> Iterator[str]:
        """Yield a note for each question that is new, or that the student should read again."""
        had = {*lines(cell.source + "\n" + saved_text(cell) for cell in self.old.cells)}
        rests_on, checked = asked(self.new.cells, self.questions), checked_names(self.old.cells)
        for question in self.questions:
            name = question.name
            if name not in checked and not any(name in roles(c, {name}) for c in self.old.cells):
                yield f"`{name}` is new."
            elif question.is_drawn:
                yield f"Run `{name}` again, and see whether its numbers are still the same."
            elif question.kind == "quiz" and (told := self._move_letters(question, merged)):
                yield told
            elif not had.issuperset(rests_on.get(name, [])):
                yield f"`{name}` has changed. Read it again."

    def _move_letters(self, quiz: Question, merged: NotebookNode) -> str:
        """Change a quiz's letters to those that the chosen options now have, and return a note."""
        typed = re.compile(rf"(?m)^{quiz.name} *= *([^#\n]*[^#\s])")
        for cell in reversed([cell for cell in merged.cells if cell.cell_type == "code"]):
            if found := [*typed.finditer(cell.source)][-1:]:
                break
        else:
            return ""
        text = found[0][1]
        if text == "...":
            chosen = self.clicked.get(quiz.name, "")
        else:
            chosen = letters(re.sub(r"""["',\[\]]""", "", text), quiz.several)
        before = self._options_before(quiz.name)
        now = {" ".join(lines([option])): letter for letter, option in quiz.options.items()}
        if not chosen or (before and not set(chosen) <= before.keys()):
            return ""
        moved = [_follow(before[one], one, now) if before else one for one in chosen]
        answer = "".join(sorted(moved)) if all(moved) else ""
        start, end = found[0].span(1)
        cell.source = cell.source[:start] + (f'"{answer}"' if answer else "...") + cell.source[end:]
        if not answer:
            was = "; ".join(before[letter] for letter in chosen)
            return f"Answer `{quiz.name}` again. The option that you chose is gone: {was}"
        if not all(before.get(letter) in now for letter in chosen):
            return f"`{quiz.name}` is still {answer}, but that option is reworded. Read it again."
        return f"`{quiz.name}`: your option {chosen} is now {answer}." if answer != chosen else ""

    def _options_before(self, name: str) -> dict[str, str]:
        """Return a quiz's old options: from above its check, or in format 1 from its output."""
        options: dict[str, str] = {}
        for cell in self.old.cells:
            checked = CHECK.findall(cell.source) if cell.cell_type == "code" else []
            text = saved_text(cell) if name in checked else cell.source
            found = filter(None, map(OPTION.fullmatch, lines([text])))
            options = {option[1]: option[2] for option in found} | options
            if name in checked:
                return options
            options = {} if checked else options
        return {}


def _fill_box(box: NotebookNode, cell: NotebookNode, base: set[str]) -> None:
    """Put all that the student wrote in `cell` into the new sheet's `box`, below its question."""
    comment = BOX.format(name=BOXED.findall(box.source)[0])
    question = box.source.partition(comment)[0]
    paragraphs = cell.source.replace(comment, "\n\n").split("\n\n")
    for count in range(len(paragraphs) + 1):
        if cell_digest("\n\n".join([*paragraphs[:count], comment, PLACEHOLDER])) in base:
            del paragraphs[:count]  # the question, as the student was given it
            break
    else:
        paragraphs = [one for one in paragraphs if one not in question.split("\n\n")]
    answer = "\n\n".join(paragraphs).strip("\n")
    if answer.strip() not in ("", PLACEHOLDER, FIRST_PLACEHOLDER):
        box.source = f"{question}{comment}\n\n{answer}"
    if pictures := box.get("attachments", {}) | cell.get("attachments", {}):
        box.attachments = pictures


def _follow(text: str, letter: str, now: Mapping[str, str]) -> str:
    """Return an option's new letter, or nothing if the option is gone.

    A reworded option keeps its letter, unless another option is more like its old text.
    """
    if text in now:
        return now[text]
    closest = get_close_matches(text, now, 1, ALIKE)
    return letter if closest and now[closest[0]] == letter else ""


def _serves(cell: NotebookNode, names: set[str]) -> bool:
    """Return whether a cell assigns or checks one of `names`. Defining a function is not that."""
    made = {*re.findall(r"(?m)^(\w+) *=", cell.source), *(n for _, n in CALL.findall(cell.source))}
    return cell.cell_type == "code" and bool(made & names)
