"""A small sheet with a data file, and helpers that grade it."""

import csv
import io
import json
import zipfile

from benchmarks.classroom import code_cell
from gradekit.grading.sandbox import confining
from lecturekit.cli import main

OPENING = """import numpy as np
from lecturekit.sheets import Function, Sheet
sheet = Sheet("sums", files=["data/numbers.txt"])
numbers = np.loadtxt("data/numbers.txt")"""
DOUBLE = "def double(x):\n    return 2 * x"
TOTAL = "total = double(numbers).sum()"
SECRET = "reference_only_marker"
CELLS = [
    OPENING,
    f"def double(x):\n    ### BEGIN SOLUTION\n    {SECRET} = 2\n    return {SECRET} * x\n"
    "    ### END SOLUTION",
    'sheet.code("double", points=2, mistakes={"You square it.": lambda x: x**2}, cases={'
    '"arrays": lambda rng, size: (rng.normal(size=size),)})',
    f"### BEGIN SOLUTION\n{TOTAL}\n### END SOLUTION",
    'sheet.value("total", points=1)',
    '### BEGIN SOLUTION\nparity = "a"\n### END SOLUTION',
    'sheet.quiz("parity", points=1, options={"even": "Yes.", "odd": "Try 2 × 1."})',
]
RIGHT = [OPENING, DOUBLE, TOTAL, 'parity = "a"']
SQUARED = [OPENING, DOUBLE.replace("2 * x", "x**2"), TOTAL, 'parity = "a"']  # 2 of 4 points


def notebook(cells, **metadata):
    cells = [code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    content = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(content, ensure_ascii=False).encode()


def write_sheet(folder, cells=CELLS):
    write(folder, {"sums.ipynb": notebook(cells), "data/numbers.txt": b"1\n2\n4\n"})
    return folder / "sums.ipynb"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def grade(sheet, submissions, out, *options):
    """Run the command, confined if it can be, and return each student's status and score."""
    options += ("--unconfined",) if confining.obstacle() else ()
    assert main(["grade", *map(str, [sheet, submissions, "--out", out, *options])]) == 0
    return {name: (row["status"], row["score"]) for name, row in rows(out / "grades.csv").items()}


def scores(marks):
    return {result.name: result.score for result in marks.results}


def total(marks):
    return sum(scores(marks).values())
