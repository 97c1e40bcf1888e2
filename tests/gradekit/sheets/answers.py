"""Make answers and questions from short pieces of code."""

import linecache

import numpy as np
import pandas as pd

from gradekit.sheets.call_answer import attempt
from gradekit.sheets.inputs import encode
from gradekit.sheets.questions import Case, Question

RNG = np.random.default_rng(0)
ROWS = [(RNG.normal(size=size).round(3) * 10,) for size in [3, 4, 5, 6] * 3]
TABLES = [(RNG.normal(size=(size + 2, 2)).round(2),) for size in range(8)]


def defined(code, names=None):
    label, names = f"<cell {hash(code)}>", {"np": np, "pd": pd, **(names or {})}
    linecache.cache[label] = len(code), None, code.splitlines(keepends=True), label
    exec(compile(code, label, "exec"), names)
    return names


def function(body, parameters="x"):
    code = body if body.startswith("def") else f"def f({parameters}):\n    return {body}"
    return defined(code + "\n")


def question(right, inputs=ROWS, parameters="x", mistake=None):
    cases = []
    for args in map(encode, map(list, inputs)):
        wrong = [attempt(function(mistake, parameters), "f", args)] if mistake else []
        cases.append(
            Case("all", args, attempt(function(right, parameters), "f", args).value, wrong)
        )
    return Question("f", "code", 1, cases=cases, mistakes=["Declared."] * bool(mistake))
