"""Exercise sheets that check themselves, on any topic."""

from gradekit.sheets.declarations import steady
from gradekit.sheets.inputs import Function
from gradekit.sheets.sheet import Sheet

__all__ = ["Function", "Sheet", "steady"]
