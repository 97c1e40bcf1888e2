"""Quiz options that were clicked, in a sheet of format 1. They count until a letter is typed.

A click stands as a line of text in the cell's output, and in a hidden file beside the notebook.
"""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from gradekit.sheets.call_answer import Outcome
from gradekit.sheets.judging import Result, judge
from gradekit.sheets.questions import Question

RECORD = re.compile(r"^\[lecturekit choice 1\] (\w+) = ([a-z])$", re.MULTILINE)
PROMPT = "# type the letter of your answer in quotes"


def is_typed(cells: Iterable[str]) -> bool:
    """Return whether this sheet never had buttons. Then saved clicks belong to another copy."""
    return any(PROMPT in cell for cell in cells)


def record(name: str, letter: str) -> str:
    return f"[lecturekit choice 1] {name} = {letter}"


def saved_choices(cells: list[dict[str, Any]]) -> dict[str, str]:
    """Return the letter of each quiz that was clicked in a saved notebook."""
    return dict(RECORD.findall("\n".join(map(saved_text, cells))))


def saved_text(cell: dict[str, Any]) -> str:
    outputs = cell.get("outputs") or []
    return "\n".join("".join(output.get("data", {}).get("text/plain", "")) for output in outputs)


def recall(notebook: Path, sheet: str) -> dict[str, str]:
    """Return the saved clicks. Those in `notebook` win, because copies share the hidden file."""
    choices: dict[str, str] = {}
    with suppress(OSError, ValueError, KeyError, TypeError):
        choices |= json.loads(notebook.with_name(f".{sheet}.choices.json").read_bytes())["choices"]
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        choices |= saved_choices(json.loads(notebook.read_bytes())["cells"])
    return choices


def or_clicked(result: Result, question: Question, clicked: Mapping[str, str]) -> Result:
    if question.kind != "quiz" or result.status != "blank" or question.name not in clicked:
        return result
    letter = clicked[question.name]
    result = judge(question, [Outcome("value", letter)])
    advice = f'You clicked {letter}. To save this answer, type `{question.name} = "{letter}"`.'
    return replace(result, message=f"{result.message}\n{advice}")
