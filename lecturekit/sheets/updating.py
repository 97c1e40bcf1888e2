"""Carry a student's answers and own cells into a newer version of their sheet."""

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from difflib import SequenceMatcher, get_close_matches

from nbformat import NotebookNode
from nbformat.v4 import new_raw_cell

from lecturekit.sheets.answer_boxes import BOX, FIRST_PLACEHOLDER, as_first_worded
from lecturekit.sheets.choices import saved_text
from lecturekit.sheets.judging import letters
from lecturekit.sheets.markers import BLANK
from lecturekit.sheets.questions import Question
from lecturekit.sheets.versions import CHECK, OPTION, asked, cell_digest, lines, stamp_of

ALIKE = 0.6  # from this share of words on, one cell is an edit of another
ASIDE = "Your version of a cell that the sheet has changed or dropped. It does not run.\n\n"
CALL = re.compile(r"""\.(check|numbers)\(\s*["'](\w+)["']""")
BOXED = re.compile(BOX.format(name=r"(\w+)"))


@dataclass
class Update:
    """Three notebooks meet: the student's, the new blank, and the old blank's cell digests."""

    old: NotebookNode
    new: NotebookNode
    questions: list[Question]
    clicked: Mapping[str, str]  # quiz letters, in a sheet of format 1
    notes: list[str] = field(default_factory=list)

    def merged(self) -> NotebookNode:
        cells, base, at = deepcopy(self.new.cells), self._base(), 0
        fresh = [cell_digest(cell.source) for cell in cells]
        theirs = {cell_digest(cell.source) for cell in self.old.cells}
        free = {index for index, digest in enumerate(fresh) if digest not in theirs}
        below: list[list[NotebookNode]] = [[] for _ in cells]
        dropped = self._checked() - {question.name for question in self.questions}
        for number, cell in enumerate(self.old.cells, 1):
            digest = cell_digest(cell.source)
            if digest in fresh:
                at = fresh.index(digest, at if digest in fresh[at:] else 0)
                continue
            twin = self._twin(cell, free)
            at = at if twin is None else twin
            if digest in base or not cell.source.strip():
                continue
            if twin is not None:
                free.discard(twin)
            if twin is not None and (box := BOXED.search(cell.source)):
                if as_first_worded(cell.source[box.end() :].strip()) != FIRST_PLACEHOLDER:
                    cells[at].source = cells[at].source.partition(box[0])[0]
                    cells[at].source += cell.source[box.start() :]
                    pictures = cells[at].get("attachments", {}) | cell.get("attachments", {})
                    cells[at].update({"attachments": pictures} if pictures else {})
            elif twin is not None and (fresh[at] in base or BLANK.search(cells[at].source)):
                if fresh[at] not in base and not self._fills(cell, cells[at]):
                    below[at].append(new_raw_cell(f"The new sheet has:\n\n{cells[at].source}"))
                    self.notes.append(f"Compare your cell {number} with the new one, below it.")
                cells[at] = deepcopy(cell)
            elif twin is not None or _serves(cell, dropped):
                below[at].append(new_raw_cell(ASIDE + cell.source))
                self.notes.append(f"Your cell {number} is set aside as text: the sheet changed it.")
            else:
                below[at].append(deepcopy(cell))
        merged = deepcopy(self.new)
        merged.cells = [one for cell, own in zip(cells, below, strict=True) for one in (cell, *own)]
        merged.metadata.update(self.old.metadata, lecturekit=self.new.metadata.lecturekit)
        self.notes[:0] = [
            *self._changes(merged),
            *(f"`{name}` is no longer asked." for name in sorted(dropped)),
        ]
        return merged

    def _base(self) -> set[str]:
        """The cells that the student was given. If that is not recorded, their ids must tell."""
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

    def _checked(self) -> set[str]:
        return {name for cell in self.old.cells for name in CHECK.findall(cell.source)}

    def _twin(self, cell: NotebookNode, free: set[int]) -> int | None:
        """The new cell that this one is a version of: for the same answer, or else much alike."""

        def likeness(index: int) -> float:
            other = self.new.cells[index]
            if self._role(cell) or self._role(other):
                return float(bool(self._role(cell) & self._role(other)))
            if other.source == "# Your code here":
                return 0
            return SequenceMatcher(None, cell.source.split(), other.source.split()).ratio()

        same_kind = [i for i in sorted(free) if self.new.cells[i].cell_type == cell.cell_type]
        best = max(same_kind, key=likeness, default=None)
        return best if best is not None and likeness(best) >= ALIKE else None

    def _role(self, cell: NotebookNode) -> set[object]:
        """The answers that a cell holds, and the questions that it checks or shows."""
        if cell.cell_type != "code":
            return {*BOXED.findall(cell.source)}
        made = re.findall(r"(?m)^(?:(?:def|class) +(\w+)|([\w, ]+)[:=])", cell.source)
        names = {*re.findall(r"\w+", " ".join(map("".join, made)))}
        answers = names & {"login", *(question.name for question in self.questions)}
        return {*answers, *CALL.findall(cell.source)}

    def _fills(self, cell: NotebookNode, blank: NotebookNode) -> bool:
        """Whether the student's cell has all that the new one gives around its blank."""
        given = (line for line in blank.source.splitlines() if not BLANK.search(line))
        return {*lines(given)} <= {*lines([cell.source])}

    def _changes(self, merged: NotebookNode) -> Iterator[str]:
        had = {*lines(cell.source + "\n" + saved_text(cell) for cell in self.old.cells)}
        plain = [Question(one.name, "quiz", 1) for one in self.questions]  # its own section's lines
        rests_on, checked = asked(self.new.cells, plain), self._checked()
        for question in self.questions:
            name = question.name
            if name not in checked and not any(name in self._role(c) for c in self.old.cells):
                yield f"`{name}` is new."
            elif question.is_drawn:
                yield f"Run `{name}` again, and see whether its numbers are still the same."
            elif question.kind == "quiz" and (told := self._move_letters(question, merged)):
                yield told
            elif not had.issuperset(rests_on.get(name, [])):
                yield f"`{name}` has changed. Read it again."

    def _move_letters(self, quiz: Question, merged: NotebookNode) -> str:
        """A quiz's letters, typed or clicked, follow their options."""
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
            return f"`{quiz.name}` has your letter {answer}, in other words. See that you mean it."
        return f"`{quiz.name}`: your option {chosen} is now {answer}." * (answer != chosen)

    def _options_before(self, name: str) -> dict[str, str]:
        """From the text above the old check, or in format 1 from that check's output."""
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


def _follow(text: str, letter: str, now: Mapping[str, str]) -> str:
    """An option's new letter. A reworded one keeps its letter only if no other is more like it."""
    closest = get_close_matches(text, now, 1, ALIKE)
    return now.get(text) or letter * any(now[option] == letter for option in closest)


def _serves(cell: NotebookNode, names: set[str]) -> bool:
    """Whether it works out or checks one of these. A function may still be of use, and stays."""
    made = {*re.findall(r"(?m)^(\w+) *=", cell.source), *(n for _, n in CALL.findall(cell.source))}
    return cell.cell_type == "code" and bool(made & names)
