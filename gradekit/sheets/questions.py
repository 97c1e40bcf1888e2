"""A question with its cases, as plain data: all that judging needs, and no solution code."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from gradekit.errors import SheetError
from gradekit.sheets.call_answer import Outcome
from gradekit.sheets.inputs import Function, decode, encode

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
    kind: Literal["code", "value", "quiz", "written"]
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
    several: bool = False  # a quiz takes more than one letter
    probe: Function | None = None
    check: Callable[..., Any] | None = None  # a Function in a practice file
    sealed: bool = False  # only the grader can tell whether an answer is right
    exam: bool = False  # its check looks only at the form of an answer
    form: str = ""  # of a sealed answer, whose expected value is withheld
    rubric: dict[str, float] = field(default_factory=dict)
    aim: str = ""  # the objective's text
    see: str = ""  # a link to the lecture's section
    worked: dict[str, str] = field(default_factory=dict)  # see worked_answers.py
    # Where the numbers are drawn, a question is one of its variants: some of its fields, replaced.
    variants: list[dict[str, Any]] = field(default_factory=list)  # for practice
    own_variants: list[dict[str, Any]] = field(default_factory=list)  # for an exam
    numbers: Any = None  # encoded
    text: str = ""  # Markdown, with the numbers in it
    figure: Function | None = None  # draws the numbers

    @property
    def is_drawn(self) -> bool:
        return bool(self.variants or self.own_variants)

    @property
    def has_stand_in(self) -> bool:
        """Whether the grader can put a correct answer in place of a wrong one, for later ones."""
        return self.kind == "value" or (self.kind == "code" and not self.probe)

    def see_from(self, folder: Path) -> str:
        """Return the link to the lecture, if that lecture can be reached from `folder`."""
        return self.see if (folder / self.see.partition("#")[0]).exists() else ""

    def variant(self, login: str | None, draw: int = 1) -> "Question":
        """Return the variant that `login` selects in an exam, or `draw` in practice."""
        if not self.is_drawn:
            return self
        if login is None or not self.own_variants:
            return replace(self, **self.variants[(draw - 1) % len(self.variants)])
        lot = hashlib.sha256(f"{self.name} {login.strip().casefold()}".encode()).hexdigest()
        return replace(self, **self.own_variants[int(lot, 16) % len(self.own_variants)])


def practice_path(folder: Path, sheet: str) -> Path:
    return folder / "practice" / f"{sheet}.json"


def exercises_in(folder: Path) -> Path:
    """Return the folder with the sheets: `folder/exercises` if it exists, or else `folder`."""
    return folder / "exercises" if (folder / "exercises").is_dir() else folder


def practice_text(questions: list[Question], blank: dict[str, Any] | None = None) -> str:
    """Return the text of a practice file: a line for each question, and one for the blank sheet."""
    usual = vars(Question("", "code", 0)) | {"kind": None, "points": None}  # always written
    records = (
        {key: value for key, value in vars(one).items() if value != usual[key]} for one in questions
    )
    compact: dict[str, Any] = {"ensure_ascii": False, "separators": (",", ":"), "default": _stored}
    lines = [json.dumps(record, **compact) for record in records]
    sheet = f',\n"sheet": {json.dumps(blank, sort_keys=True, **compact)}' if blank else ""
    return f'{{"format": {FORMAT}, "questions": [\n' + ",\n".join(lines) + f"\n]{sheet}}}\n"


def read_practice(folder: Path, sheet: str) -> list[Question]:
    with _opened(practice_path(folder, sheet)) as stored:
        questions = [Question(**_loaded(question)) for question in stored["questions"]]
    # In an older stored exam, not every question is marked as part of an exam.
    if any(question.exam or question.form for question in questions):
        return [replace(question, exam=True) for question in questions]
    return questions


def stored_blank(folder: Path, sheet: str) -> dict[str, Any]:
    """Return the blank sheet that a practice file stores. Format 1 does not store it."""
    if not practice_path(folder, sheet).is_file():
        return {}
    with _opened(practice_path(folder, sheet)) as stored:
        return dict(stored.get("sheet", {}))


@contextmanager
def _opened(path: Path) -> Iterator[dict[str, Any]]:
    try:
        stored = json.loads(path.read_bytes())
        check_format(stored["format"], path)
        yield stored
    except FileNotFoundError:
        raise SheetError(
            f"The checks need {path}, which is missing. The notebook and the `practice` folder "
            "that came with it must be in the same folder."
        ) from None
    except (ValueError, KeyError, TypeError) as error:
        raise SheetError(f"{path} is damaged ({error}). Get a new copy of this file.") from None


def check_format(version: object, path: Path, newest: int = FORMAT) -> None:
    if version not in range(1, newest + 1):
        raise SheetError(
            f"{path} has format {version!r}, and this lecturekit reads up to {newest}. Upgrade it."
        )


def _stored(part: Any) -> Any:
    if isinstance(part, Outcome):
        return [part.kind, part.value]
    return vars(part) if isinstance(part, Case) else encode(part)


def _loaded(fields: dict[str, Any]) -> dict[str, Any]:
    readers: dict[str, Callable[[Any], Any]] = {
        "cases": lambda cases: [_case(**case) for case in cases],
        **dict.fromkeys(["probe", "check", "figure"], decode),
        **dict.fromkeys(["variants", "own_variants"], lambda variants: [*map(_loaded, variants)]),
    }
    return {key: readers[key](value) if key in readers else value for key, value in fields.items()}


def _case(mistaken: list[list[Any]], **fields: Any) -> Case:
    return Case(mistaken=[Outcome(*outcome) for outcome in mistaken], **fields)
