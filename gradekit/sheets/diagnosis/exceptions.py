"""Explain the most common exceptions of Python, NumPy and pandas in plain words.

Each text states only what the exception proves. One exception can have many causes, so a cause is
given only as an example or as something to check.
"""

import re

from gradekit.sheets.suspicious_code import BRACKETS, SQUARE

ONE_ROW = "`x.reshape(1, -1)` turns a single row `x` into a table with one row."
TO_ARRAY = "Convert the list with `np.array(...)` first."
FUNCTION = "(?:builtin_function_or_method|method|function|Function)"
OPERANDS = r"TypeError: (?:unsupported operand type\(s\) for|'[<>]=?' not supported between)"

# The first pattern that is found counts. {0}, {1} and so on are its groups.
WORDS = {
    r"(?s)(?:too many indices|axis 1 is out of bounds|2D array|2-dimensional).*"
    r"\n`(\w+)` was given an array of shape \(\d+,\)": (
        f"You gave `{{0}}` a one-dimensional array, but it needs a table of rows. {ONE_ROW}"
    ),
    r"(?s)(?:not tuple|'list').*\n`(\w+)` was given a list": (
        f"You gave `{{0}}` a list, but it needs an array. {TO_ARRAY}"
    ),
    r"\n`(\w+)` was given (.*)": (
        "The error happened inside `{0}`, when you gave it {1}. Check what `{0}` needs as input."
    ),
    r"Expected 2D array|must be a 2-dimensional array|Expected a 2-dimensional": (
        "A function needs a table with rows and columns, but got an array of another shape. "
        f"Print the `.shape` of its input. {ONE_ROW}"
    ),
    r"ufunc 'bitwise_xor'|for \^=?:": SQUARE,
    r"ufunc 'bitwise_(?:and|or)'|operand type\(s\) for [&|]=?: '(?:numpy.)?float": (
        f"`&` and `|` need True or False values, but got decimal numbers. {BRACKETS}"
    ),
    r"ufunc '(\w+)' (?:not supported for the input|did not contain a loop)": (
        "NumPy's `{0}` needs numbers, but got something else, such as `None` or text."
    ),
    r"truth value of an? (?:array|Series|DataFrame)": (
        "Python needs one True or False here, but got a whole array. This happens with `if`, "
        "`and`, `or`, `not`, Python's own `min` and `max`, and `a < x < b`. Select one entry, or "
        "use an operation for arrays, such as `(a < x) & (x < b)`, `~mask` or `np.where`."
    ),
    r"TypeError: .*NoneType|AttributeError: 'NoneType'": (
        "A value in this line is `None`. Check where it comes from. Some functions return `None` "
        "when they find nothing. `.sort()`, `.append()` and `.extend()` always return `None`."
    ),
    rf"{OPERANDS}.*'{FUNCTION}'|'{FUNCTION}' object (?:is not (?:subscr|iter)|has no)"
    rf"|type '{FUNCTION}' has no len": (
        "Your code uses a function without calling it. A call needs round brackets: for example "
        "`x.sum()`, not `x.sum`."
    ),
    r"can only concatenate (list|tuple) \(not \"([\w.]+)\"\)": (
        "`+` can join a {0} only to another {0}, but got a value of type `{1}`. To add one entry "
        "to a list, write `items + [x]`. To calculate, use `np.array(items)`."
    ),
    rf"{OPERANDS}.*'tuple'": (
        "Your code uses a tuple as one number. If a function returns two values, store them in "
        "two variables: `a, b = ...`."
    ),
    rf"{OPERANDS}.*'list'|can't multiply sequence by non-int|bad operand type for .*'list'": (
        f"This calculation or comparison does not work on a list. {TO_ARRAY}"
    ),
    rf"{OPERANDS}.*'dict'": "Your code uses a whole dict as a number. Select one entry by its key.",
    rf"{OPERANDS}.*'str'|can only concatenate str|could not convert string to float": (
        "Your code uses text as a number."
    ),
    r"'([\w.]+)' object is not callable": (
        "Round brackets follow a value of type `{0}`, but only a function can be called. Use `*` "
        "to multiply, and `[ ]` to index. Also check that no variable has a function's name."
    ),
    r"'(?:numpy\.)?(?:int|float|bool)\d*' object (?:is not (?:subscr|iter)|does not support item)"
    r"|invalid index to scalar|of type '(?:numpy\.)?(?:int|float)\d*' has no len"
    r"|non-iterable (?:numpy\.)?(?:int|float)|0-d array|unsized object": (
        "Your code uses a single number as a list or an array. Print the values in this line, to "
        "see which of them is a single number."
    ),
    r"'(set|zip|map|generator|dict_\w+)' object is not subscriptable": (
        "A value of type `{0}` cannot be indexed. Convert it with `list` or `sorted` first."
    ),
    r"only integer scalar arrays can be converted|list indices must be .* not (?:tuple|list)": (
        "Python needs one integer here, but got several values. For example, a list accepts only "
        "one index at a time, while an array accepts several."
    ),
    r"only (?:0-dimensional|length-1|size-1) arrays can be converted": (
        "Python needs one number here, but got an array. `float`, `int` and the functions of "
        "`math` take one number. NumPy's functions, such as `np.log`, also take arrays."
    ),
    r"indices must be integers|only integers, slices|must be of integer \(or boolean\) type"
    r"|object cannot be interpreted as an integer|Cannot cast array data from .*float": (
        "An index or a count must be an integer, but this one is not. Print it. For Python, a "
        "decimal number such as `2.0` is not an integer."
    ),
    r"Cannot cast ufunc .* output from dtype\('float\d+'\) to dtype\('int": (
        "An array of integers cannot store decimal numbers. Convert it with `.astype(float)` first."
    ),
    r"Cannot interpret '\d+' as a data type": (
        "NumPy expects a data type here, but got a number. A shape needs its own brackets: "
        "`np.zeros((rows, columns))`."
    ),
    r"(\w*stack)\(\) takes 1 positional": "`np.{0}` needs one list of arrays: `np.{0}([a, b])`.",
    r"(\w+)\(\) missing \d+ required \S+ arguments?: (.*)": (
        "Your code calls `{0}` without {1}. Every call needs all the arguments of the function."
    ),
    r"^TypeError: (sum|min|max)\(\) .*keyword argument": (
        "Python's own `{0}` does not accept this argument. If you need `axis`, use `np.{0}`."
    ),
    r"unhashable type: '([\w.]+)'": (
        "A value of type `{0}` cannot be an entry of a set, or a key of a dict."
    ),
    r"could not be broadcast together with shapes (\(.*?\)) (\(.*?\))": (
        "Arrays of the shapes {0} and {1} cannot be combined entry by entry. NumPy compares the "
        "shapes from the right, and two sizes fit only if they are equal or one of them is 1. "
        "Print the `.shape` of each array in this line."
    ),
    r"could not broadcast input array from shape (\(.*?\)) into shape (\(.*?\))": (
        "Your code stores an array of shape {0} in a place of shape {1}."
    ),
    r"matmul: Input operand|shapes .* not aligned": (
        "In `A @ B`, the number of columns of `A` must equal the number of rows of `B`. Print the "
        "`.shape` of both."
    ),
    r"all the input array|must have the same number of columns": (
        "These arrays cannot be joined, because their shapes do not fit. Print each `.shape`."
    ),
    r"setting an array element with a sequence|argument must be .* number, not '(?:list|tuple)'": (
        "Your code stores several numbers in a place for one number, or it makes an array from "
        "rows of different lengths."
    ),
    r"boolean index did not match.* axis (\d+).*? is (\d+) .* is (\d+)": (
        "A mask of length {2} is used on an axis of length {1}. The two lengths must be equal. "
        "`X[mask]` selects rows, and `X[:, mask]` selects columns."
    ),
    r"too many indices for array: array is (\d+)-dimensional, but (\d+)": (
        "Your code uses {1} indices on a {0}-dimensional array. Print the array's `.shape`."
    ),
    r"axis (-?\d+) is out of bounds for array of dimension (\d+)": (
        "A {1}-dimensional array has no axis {0}. Print the array's `.shape`."
    ),
    r"index (-?\d+) is out of bounds for axis (\d+) with size (\d+)": (
        "Index {0} does not exist on axis {1}, which has length {2}. Check the index, and check "
        "that it belongs to this axis. In a table `X`, axis 0 is the rows (`X[i]`), and axis 1 is "
        "the columns (`X[:, j]`)."
    ),
    r"(?:list|tuple|string) (?:assignment )?index out of range": (
        "Your code uses an index that does not exist. Print the index and the length of the list."
    ),
    r"object too deep for desired array": (
        "A function needs a one-dimensional array, but got a table. Give it one row or one column."
    ),
    r"empty sequence|iterable argument is empty|zero-size array|All-NaN slice": (
        "Your code looks for the smallest or largest value, but there are no values. Check whether "
        "that can be correct for the input below. If it can, handle this case first."
    ),
    r"(?:too many|not enough) values to unpack": (
        "The number of values is different from the number of variables before `=` or `in`."
    ),
    r"math domain error|expected a (?:positive|nonnegative) input": (
        "A function of `math` is not defined for the number that it got. Examples are the "
        "logarithm of 0 and the square root of a negative number."
    ),
    r"^ZeroDivisionError": "Your code divides by 0 for the input below.",
    r"^RecursionError": (
        "A function calls itself and never stops. Each call must get a smaller input, and the "
        "function must return without another call when the input is smallest."
    ),
    r"^KeyError: .(\[.*\]) not found in axis": (
        "pandas did not find {0}. `drop` looks for rows, unless you write `drop(columns=...)`."
    ),
    r"^KeyError: ([^`\n]{1,60})(?:\n|$)": (
        "Your code looks for the key {0} in a dict or a table that does not have it. Print that "
        "dict or table, and check the spelling of the key."
    ),
    r"^UnboundLocalError: .*?'(\w+)'": (
        "Your code uses `{0}` before it has given `{0}` a value inside the same function."
    ),
    r"^NameError: name '(\w+)'": (
        "Python does not know the name `{0}`. Check the spelling. Check whether it needs an import "
        "or `np.` in front, and whether you have run the cell that defines it."
    ),
    r"'dict' object has no attribute '(\w+)'": (
        'A dict has no `.{0}`. To read an entry of a dict `d`, write `d["{0}"]`.'
    ),
    r"'list' object has no attribute '(sum|mean|shape|T|min|max|arg\w+|std|astype|size)'": (
        f"An array has `.{{0}}`, but a list does not. {TO_ARRAY}"
    ),
    r"'numpy.ndarray' object has no attribute '(append|index|count|remove|pop|extend)'": (
        "A list has `.{0}`, but an array does not. Convert the array with `.tolist()` first."
    ),
}


def explain_exception(kind: str, detail: str, suspect: str = "") -> str:
    """Return the explanation of an exception, or an empty string if there is none.

    `detail` is the exception's message, followed by the student's line, which is not searched.
    `suspect` is the remark on the student's code.

    >>> explain_exception("ZeroDivisionError", "division by zero")
    'Your code divides by 0 for the input below.'
    """
    if suspect == BRACKETS and kind in ("TypeError", "ValueError") and re.search("[&|]", detail):
        return BRACKETS  # this one mistake raises different errors for different data types
    text = re.sub(r"(?m)^in \S+, line \d+ of its cell: .*", "", f"{kind}: {detail}")
    found = ((re.search(pattern, text), words) for pattern, words in WORDS.items())
    return next((words.format(*match.groups()) for match, words in found if match), "")
