"""What a Sheet does when the grader runs its notebook: it takes notes, and shows nothing."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from gradekit.sheets.declarations import Declaration

SUMMARY = "summary()"  # among the names that were checked


@dataclass
class Recording:
    ready: bool = False  # what `sheet.ready` returns
    given: dict[str, Any] = field(default_factory=dict)  # what `sheet.numbers` returns, by question
    checked: set[str] = field(default_factory=set)  # the questions whose checks were called
    on_declaration: Callable[[Any, Declaration], None] | None = None  # is also given the Sheet
