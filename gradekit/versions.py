"""The versions of a sheet: how a student's copy is stamped, what it asks, and where they are kept.

A version is what students saw. A corrected key or new test cases do not make a new version, so
they count for every student. Nor do other line ends.
"""

import html
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from gradekit.files import digest, with_parents, with_unix_line_ends, write_whole
from gradekit.installed import course_root
from gradekit.sheets.answer_boxes import as_first_worded
from gradekit.sheets.questions import Question
from gradekit.sheets.solution_markers import BLANK
from gradekit.stored import stored_json

FORMAT = 1  # of version.json
LINK = re.compile(r"\[([^\]\n]*)\]\(((?:[^()\s]|\([^()\s]*\))+)\)")
CHECK = re.compile(r"""^\w+\.check\(["'](\w+)["']\)""", re.MULTILINE)
CODE_OR_LINK = re.compile(rf"```(?s:.*?)```|`[^`\n]*`|\$[^$\n]*\$|!?{LINK.pattern}")
STUDENTS_OWN = re.compile(rf'^login = ""|^given = \w+\.numbers\(|{BLANK.pattern}')  # lines to edit
OPTION = re.compile(r"\(([a-z])\) (.*)")  # as one of `lines`


def stamp(
    notebook: NotebookNode, questions: Sequence[Question], files: Mapping[str, bytes], own: Path
) -> None:
    """Note the sheet's version in its metadata, with the cell digests of every known version.

    By those digests, `update` tells the student's own cells from the sheet's.
    """
    facts = notebook.metadata.lecturekit
    facts.files = digests(files)
    facts.version = version_of(facts.built, questions, files)
    facts.cells = {path.parent.name: kept.cells for path, kept in kept_versions(own).items()}
    facts.cells[facts.version] = " ".join(cell_digest(cell.source) for cell in notebook.cells)


def version_of(built: str, questions: Sequence[Question], files: Mapping[str, bytes]) -> str:
    drawn = [line for question in questions for line in _drawn(question)]
    return _digest(json.dumps([built, drawn, digests(files)]).encode())


def digests(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: _digest(with_unix_line_ends(content)) for name, content in files.items()}


def cell_digest(source: str) -> str:
    """Return a digest that ignores spacing and links. Stored sheets rely on this exact form."""
    return _digest(" ".join(LINK.sub(r"\1", as_first_worded(source)).split()).encode())[:6]


def replace_links(text: str, replacement: Callable[[re.Match[str]], str]) -> str:
    """Replace each link and picture in Markdown, outside code and formulas.

    A match has the link's words in group 1, and its address in group 2.
    """
    return CODE_OR_LINK.sub(lambda found: replacement(found) if found[2] else found[0], text)


def lines(texts: Iterable[str]) -> list[str]:
    """Return the lines of cells, in a form that is the same after an export or a release.

    >>> lines(["## Read [this](a.md)", '# **(a)** 1 &#60; 2', "makers[0](4)"])
    ['Read this', '(a) 1 < 2', 'makers[0](4)']
    """
    text = "\n".join(replace_links(as_first_worded(one), _words_of) for one in texts)
    text = re.sub(r"\*\*(\([a-z]\))\*\*", r"\1", html.unescape(text))
    return [*filter(None, (" ".join(line.split()).strip('#" ') for line in text.splitlines()))]


def _words_of(link: re.Match[str]) -> str:
    """Return a link's words. A picture stays whole, and so does code such as `makers[0](4)`."""
    before = link.string[: link.start()][-1:]
    is_code = re.match(r"[\w\])}]", before)
    return link[0] if is_code or link[0].startswith("!") else link[1]


def asked(cells: Sequence[NotebookNode], questions: Sequence[Question]) -> dict[str, list[str]]:
    """Return the lines that each answer depends on. If they change, it is another question.

    They are the question's text and the given code above it. A quiz depends on code only if its
    own section has or mentions some, and a written answer never does.
    """
    kinds = {question.name: question.kind for question in questions}
    found: dict[str, list[str]] = {}
    text: list[str] = []  # since the last heading or check
    given: list[str] = []  # since the top of the sheet
    outline: list[str] = []  # around the blank of this section's function
    has_code = False
    for cell in cells:
        if cell.cell_type != "code":
            text = [cell.source] if cell.source.startswith("#") else [*text, cell.source]
        elif checked := CHECK.findall(cell.source):
            quiz_uses_code = has_code or any("`" in one for one in text)
            for name in kinds.keys() & checked:
                found[name] = lines(text)
                if kinds[name] in ("code", "value") or (kinds[name] == "quiz" and quiz_uses_code):
                    found[name] += lines([*given, *outline])
            text, outline, has_code = [], [], False
        else:
            code = list(_given_code(cell.source))
            has_code = has_code or bool(code)
            if "raise NotImplementedError" in cell.source:
                outline += code
            else:
                given += code
    return {one.name: found.get(one.name, []) + _drawn(one) for one in questions}


def _given_code(source: str) -> Iterator[str]:
    """Yield the lines of a code cell that the student is not asked to edit.

    `lines` drops indentation and `#`. So that changing those still counts, an indented line comes
    after the line that opens its block, and a comment comes twice.
    """
    above: list[tuple[int, str]] = []
    for line in source.splitlines():
        if not line.strip() or STUDENTS_OWN.search(line):
            continue
        if line.lstrip().startswith("#"):
            yield from (line, line)
            continue
        indent = len(line) - len(line.lstrip())
        yield from [opener for depth, opener in above if depth < indent][-1:]
        yield line
        above.append((indent, line))


def keep(solution: Path, facts: Mapping[str, Any], files: Iterable[str], home: Path) -> None:
    """Keep a solution that is being handed out, with its `files`, in `home`/versions."""
    folder = home / "versions" / solution.stem / facts["version"]
    for name in [solution.name, *files]:
        write_whole(folder / name, (solution.parent / name).read_bytes())
    noted = {"format": FORMAT, "cells": facts["cells"][facts["version"]]}
    if facts.get("exam"):
        noted["exam"] = True
    write_whole(folder / "version.json", json.dumps(noted) + "\n")


@dataclass(frozen=True)
class Kept:
    """What version.json says about a version that was handed out."""

    cells: str  # the digests of the student's cells, with spaces between them
    is_exam: bool


def kept_versions(solution: Path) -> dict[Path, Kept]:
    """Return the kept versions of a solution, by the path of their solution notebook.

    A version's name is the name of its folder. Those of an installed solution are kept in the
    working folder, or in one above it.
    """
    kept = {}
    homes = [root / "solutions" for root in (course_root(), *with_parents(Path()))]
    for home in dict.fromkeys([*homes, solution.parent]):
        for path in sorted((home / "versions" / solution.stem).glob("*/version.json")):
            with stored_json(path, FORMAT, "Restore it.") as noted:
                kept[path.with_name(solution.name)] = Kept(str(noted["cells"]), "exam" in noted)
    return kept


def _drawn(question: Question) -> list[str]:
    """Return a digest of a question's drawn numbers, if it has any, since no cell holds them."""
    shown = [[one.get(key) for key in ("text", "options", "numbers")] for one in question.variants]
    return [_digest(json.dumps(shown).encode())] if shown else []


def _digest(content: bytes) -> str:
    return digest(content, 12)
