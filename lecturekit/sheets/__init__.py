"""Exercise sheets that check themselves, on any topic."""

from lecturekit.sheets.authoring import steady
from lecturekit.sheets.inputs import Function
from lecturekit.sheets.sheet import Sheet

__all__ = ["Function", "Sheet", "steady"]
