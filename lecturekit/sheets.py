"""The names that an exercise sheet imports. They are defined in `gradekit.sheets`."""

from pathlib import Path

from gradekit.installed import register
from gradekit.sheets import Function, Sheet, steady

__all__ = ["Function", "Sheet", "steady"]

register(Path(__file__).parent, preload=["from lecturekit import *"])
