"""Flag work that may be copied. Such a flag asks a person to look, and changes no score.

Short right answers look alike by chance. So a line counts only if it is in neither the sheet nor
the solution, and few students have it. Code is compared without its variables' names.
"""

import builtins
import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from pathlib import Path

from gradekit.grading.key.answer_key import AnswerKey
from gradekit.grading.key.student_copy import LOGIN
from gradekit.grading.submissions.documents import Document
from gradekit.sheets.solution_markers import MARKER

ENOUGH = 200  # tokens of code in common
WORD = 10  # what a word of prose counts, since prose can be put in many more ways
SHARE = 0.6  # of the rare lines of whoever has fewer
LARGEST_RING = 10
MOST_LINES = 2000  # that are kept of one submission
TOKEN = re.compile(r"""#.*|"[^"]*"|'[^']*'|\.?\w+|\S""")
OLD_PROMPT = re.compile(r"# leave this and click.*")  # beside a quiz of format 1
EXPORTED_TEXT = re.compile(r'^#.*|^"""(?s:.*?)"""$', re.MULTILINE)
FIXED = {*keyword.kwlist, *vars(builtins)}
DECLARES = re.compile(r"^\w+\.(code|value|quiz|written)\(\s*[\"']\w+[\"'],\s*points=", re.MULTILINE)

Lines = dict[int, int]  # each line's weight, by its hash; negative for prose


class Copies:
    """Compares a class's submissions, and keeps only hashes of each one's lines."""

    def __init__(self, key: AnswerKey) -> None:
        self._key, self._usual = key, dict[Path, Lines]()  # by version
        exact = _lines(_checked(key.solution.values()), [], exact=True)
        blank = _lines(key.blank.values(), [], exact=True)
        self._solution = {line: abs(weight) for line, weight in exact.items() if line not in blank}
        self._asks_for_text = bool(key.models)
        self._own: dict[str, Lines] = {}
        self._marked: list[str] = []  # with markers or declarations
        self._verbatim: list[str] = []

    def add(
        self,
        student: str,
        document: Document,
        is_script: bool = False,
        key: AnswerKey | None = None,
    ) -> None:
        """Add a submission, without the lines that come from the sheet or from an export."""
        cells = (OLD_PROMPT.sub("", cell) for cell in document.cells.values())
        cells = (EXPORTED_TEXT.sub("", cell) if is_script else cell for cell in cells)
        lines = _lines(cells, document.texts.values() if self._asks_for_text else [])
        key = key or self._key
        if key.path not in self._usual:
            code = [*key.solution.values(), *key.blank.values(), LOGIN]
            self._usual[key.path] = _lines(code, [key.text])
        own = [pair for pair in lines.items() if pair[0] not in self._usual[key.path]]
        self._own[student] = dict(own[:MOST_LINES])
        text = "\n".join(document.cells.values())
        if DECLARES.search(text) or any(map(MARKER.match, text.splitlines())):
            self._marked.append(student)
        exact = _lines(document.cells.values(), [], exact=True)
        taken = sum(weight for line, weight in self._solution.items() if line in exact)
        if taken >= max(ENOUGH, 0.9 * sum(self._solution.values())):
            self._verbatim.append(student)

    def flags(self) -> Iterator[tuple[str, str]]:
        """Yield students, each with a reason to look."""
        for student in self._marked:
            yield student, "It has solution markers or declarations, as the solution notebook has."
        for student in self._verbatim if len(self._verbatim) <= len(self._own) / 5 else ():
            if student not in self._marked:
                yield student, "Nearly all of its code is the solution's, letter for letter."
        for student, others in sorted(self._alike().items()):
            yield student, f"Much of its own code and text is also in: {'; '.join(sorted(others))}."

    def _alike(self) -> Mapping[str, list[str]]:
        holders, size = defaultdict(list), len(self._own)
        for student, lines in self._own.items():
            for line in lines.items():
                holders[line].append(student)
        rare, shared = Counter[str](), Counter[tuple[str, str]]()
        for (_, weight), students in holders.items():
            few = max(3, size / 5) if weight < 0 else max(1, min(3, size / 2), size / 5)
            if len(students) <= min(few, LARGEST_RING):
                rare.update(dict.fromkeys(students, abs(weight)))
                shared.update(dict.fromkeys(combinations(students, 2), abs(weight)))
        alike = defaultdict(list)
        for (a, b), weight in shared.items():
            if weight >= max(ENOUGH, SHARE * min(rare[a], rare[b])):
                alike[a].append(b)
                alike[b].append(a)
        return alike


def _checked(solution: Iterable[str]) -> Iterator[str]:
    """Yield the cells that answer a checked question, since a copy may leave out the rest."""
    above: list[str] = []
    for cell in solution:
        if declared := DECLARES.search(cell):
            yield from above if declared[1] != "written" else []
            above = []
        else:
            above.append(cell)


def _lines(code: Iterable[str], texts: Iterable[str], exact: bool = False) -> Lines:
    lines, prose = Lines(), "\n".join(texts).splitlines()
    for line in "\n".join(code).splitlines():
        tokens = TOKEN.findall(line[:1000])
        if tokens and tokens[-1].startswith("#"):
            prose.append(tokens.pop())
        is_variable = (token.isidentifier() and token not in FIXED for token in tokens)
        shape = (t if exact or not v else "" for t, v in zip(tokens, is_variable, strict=True))
        lines[hash(tuple(shape))] = len(tokens)
    for line in (line for line in prose if not MARKER.match(line)):
        words = re.findall(r"[^\W\d]+", line[:1000].casefold())
        lines[hash(" ".join(words))] = -WORD * len(words)
    return lines
