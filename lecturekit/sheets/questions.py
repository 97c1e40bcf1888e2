"""A question with its cases, as plain data: all that judging needs, and no solution code."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from lecturekit.errors import SheetError
from lecturekit.sheets.attempts import Outcome

FORMAT = 2  # of solution notebooks, student sheets and practice files


@dataclass(frozen=True)
class Case:
    group: str
    args: list[Any] | None  # encoded; None where the answer is a variable
    expected: Any
    mistaken: list[Outcome]  # what each of the question's mistakes gives


@dataclass(frozen=True)
class Question:
    name: str
    kind: Literal["code", "value", "quiz"]
    points: float
    objective: int | None = None
    hints: list[str] = field(default_factory=list)
    mistakes: list[str] = field(default_factory=list)  # their messages
    tolerance: float = 1e-6
    forbid: list[str] = field(default_factory=list)
    options: dict[str, str] = field(default_factory=dict)  # a quiz's, by letter
    praise: str = ""  # why a quiz's right option is right
    call_seconds: int = 0  # that the solution takes for a call, if it is slow
    cell_seconds: int = 0  # that the slow statements above the question take in the solution
    cases: list[Case] = field(default_factory=list)


def practice_path(folder: Path, sheet: str) -> Path:
    return folder / "practice" / f"{sheet}.json"


def practice_text(questions: list[Question]) -> str:
    """A practice file, with a line for each question."""
    records = [asdict(question) for question in questions]
    for case in (case for record in records for case in record["cases"]):
        case["mistaken"] = [[outcome["kind"], outcome["value"]] for outcome in case["mistaken"]]
    lines = [json.dumps(record, ensure_ascii=False, separators=(",", ":")) for record in records]
    return f'{{"format": {FORMAT}, "questions": [\n' + ",\n".join(lines) + "\n]}\n"


def read_practice(folder: Path, sheet: str) -> list[Question]:
    path = practice_path(folder, sheet)
    try:
        stored = json.loads(path.read_bytes())
        check_format(stored["format"], path)
        return [
            Question(**{**question, "cases": [_case(**case) for case in question["cases"]]})
            for question in stored["questions"]
        ]
    except FileNotFoundError:
        raise SheetError(
            f"The checks need {path}, which is missing. Keep the notebook beside the "
            "`practice` folder that came with it."
        ) from None
    except (ValueError, KeyError, TypeError) as error:
        raise SheetError(f"{path} is damaged ({error}). Fetch a fresh copy of it.") from None


def check_format(version: object, path: Path, newest: int = FORMAT) -> None:
    if version not in range(1, newest + 1):
        raise SheetError(
            f"{path} has format {version!r}, and this lecturekit reads up to {newest}. Upgrade it."
        )


def _case(mistaken: list[list[Any]], **fields: Any) -> Case:
    return Case(mistaken=[Outcome(*outcome) for outcome in mistaken], **fields)
