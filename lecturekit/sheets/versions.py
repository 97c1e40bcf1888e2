"""The versions of a sheet: how a student's copy is stamped, what it asks, and where they are kept.

A version is what students saw. A mended key or new cases make no new one, so they count for all.
"""

import hashlib
import html
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lecturekit.errors import SheetError
from lecturekit.sheets.answer_boxes import as_first_worded
from lecturekit.sheets.files import PACKAGE, course_root, write_whole
from lecturekit.sheets.markers import BLANK
from lecturekit.sheets.questions import Question, check_format, stored_blank

if TYPE_CHECKING:  # nbformat takes seconds to load, and a student's checks do without it
    from nbformat import NotebookNode

FORMAT = 1  # of version.json
HOME = Path("solutions")  # keeps the versions of sheets that come from an installed package
LINK = re.compile(r"\[([^\]\n]*)\]\(((?:[^()\s]|\([^()\s]*\))+)\)")
CHECK = re.compile(r"""^\w+\.check\(["'](\w+)["']\)""", re.MULTILINE)
STUDENTS_OWN = r"(from \S+ )?import |def |class |login =|given ="  # lines that they may change
OPTION = re.compile(r"\(([a-z])\) (.*)")  # as one of `lines`


def stamp_of(notebook: Mapping[str, Any]) -> dict[str, Any]:
    """What `build` has noted in a student's copy. In format 1, its cells were its version."""
    match notebook:
        case {"metadata": {"lecturekit": {"built": str(built)} as noted}}:
            return {"version": built, **noted}
    return {}


def stamp(
    notebook: "NotebookNode", questions: Sequence[Question], files: Mapping[str, bytes], own: Path
) -> None:
    """Note the version, and the cells of each known one, so that a student's own can be told."""
    facts = notebook.metadata.lecturekit
    facts.files = digests(files)
    facts.version = version_of(facts.built, questions, files)
    facts.cells = {path.parent.name: cells for path, cells in kept_versions(own).items()}
    facts.cells[facts.version] = " ".join(cell_digest(cell.source) for cell in notebook.cells)


def version_of(built: str, questions: Sequence[Question], files: Mapping[str, bytes]) -> str:
    drawn = [line for question in questions for line in _drawn(question)]
    return _digest(json.dumps([built, drawn, digests(files)]).encode())


def outdated(notebook: Path, folder: Path, sheet: str) -> str:
    """A warning, if a saved notebook is not the version that the checks in `folder` are for."""
    with suppress(OSError, ValueError, KeyError, SheetError):
        own, blank = stamp_of(json.loads(notebook.read_bytes())), stored_blank(folder, sheet)
        if blank and own["sheet"] == sheet and own["version"] != stamp_of(blank)["version"]:
            return (
                "This notebook and its checks are different versions of the sheet, so a check can "
                "be wrong. Save it, and run `lecturekit update` in a terminal. Your answers stay."
            )
    return ""


def digests(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: _digest(content) for name, content in files.items()}


def cell_digest(source: str) -> str:
    return _digest(" ".join(LINK.sub(r"\1", as_first_worded(source)).split()).encode())[:6]


def lines(texts: Iterable[str]) -> list[str]:
    """In a form that survives an export, and a hand-out's loss of a link.

    >>> lines(["## Read [this](a.md)", '# **(a)** 1 &#60; 2'])
    ['Read this', '(a) 1 < 2']
    """
    text = html.unescape(LINK.sub(r"\1", as_first_worded("\n".join(texts))))
    text = re.sub(r"\*\*(\([a-z]\))\*\*", r"\1", text)
    return [*filter(None, (" ".join(line.split()).strip('#" ') for line in text.splitlines()))]


def asked(cells: Sequence["NotebookNode"], questions: Sequence[Question]) -> dict[str, list[str]]:
    """The lines that each answer rests on: its text, and for a result all the given code above."""
    kinds = {question.name: question.kind for question in questions}
    found, text, given, own = dict[str, list[str]](), list[str](), list[str](), 0
    for cell in cells:
        if cell.cell_type != "code":
            text = [cell.source] if cell.source.startswith("#") else [*text, cell.source]
        elif checked := CHECK.findall(cell.source):
            for name in kinds.keys() & checked:
                code = {"value": given, "quiz": given[own:]}.get(kinds[name], [])
                found[name] = lines([*text, *code])
            text, own = [], len(given)
        else:
            body = "| " * bool(BLANK.search(cell.source))  # of a function that the student writes
            free = re.compile(rf"{STUDENTS_OWN}{body}|.*({BLANK.pattern})")
            given += [line for line in cell.source.splitlines() if not free.match(line)]
    return {one.name: found.get(one.name, []) + _drawn(one) for one in questions}


def keep(solution: Path, facts: Mapping[str, Any]) -> None:
    """Keep a solution that is being handed out, for the grader."""
    home = HOME if solution.is_relative_to(PACKAGE) else solution.parent
    folder = home / "versions" / solution.stem / facts["version"]
    for name in [solution.name, *facts["files"]]:
        write_whole(folder / name, (solution.parent / name).read_bytes())
    noted = {"format": FORMAT, "cells": facts["cells"][facts["version"]]}
    write_whole(folder / "version.json", json.dumps(noted) + "\n")


def kept_versions(solution: Path) -> dict[Path, str]:
    """Each kept solution, with the digests of its student's cells. Its folder names the version."""
    kept = {}
    for home in dict.fromkeys([course_root() / "solutions", HOME.resolve(), solution.parent]):
        for path in sorted((home / "versions" / solution.stem).glob("*/version.json")):
            try:
                noted = json.loads(path.read_bytes())
                check_format(noted["format"], path, FORMAT)
                kept[path.with_name(solution.name)] = str(noted["cells"])
            except (ValueError, KeyError, TypeError) as error:
                raise SheetError(f"{path} is damaged ({error}). Restore it.") from None
    return kept


def _drawn(question: Question) -> list[str]:
    """Numbers of one's own stand in no cell."""
    shown = [[one.get(key) for key in ("text", "options", "numbers")] for one in question.variants]
    return [_digest(json.dumps(shown).encode())] if shown else []


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
