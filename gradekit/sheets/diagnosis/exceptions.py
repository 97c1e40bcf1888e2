"""The commonest exceptions of Python, NumPy and pandas, in a student's words.

Each text says what the exception itself proves. A likely cause comes as a question or an "if".
"""

import re

from gradekit.sheets.suspicious_code import SQUARE

NONE = (
    "A function with no `return` gives `None`, and so do `.sort()` and `.append()`. If `None` is "
    "a possible result of a function that you call, test for it first."
)
CALL = "Are the brackets and arguments that call it missing, as in `x.sum` for `x.sum()`?"
ONE_ROW = "A single row `x` becomes a table with `x[None, :]` or `x.reshape(1, -1)`."
EMPTY = "Decide what should happen when there is nothing to choose from, and test for that first."
FUNCTION = "(?:builtin_function_or_method|method|function|Function)"
OPERANDS = r"TypeError: (?:unsupported operand type\(s\) for|'[<>]=?' not supported between)"

# The first pattern that is found counts. {0}, {1} and so on are its groups.
WORDS = {
    r"(?s)(?:too many indices|axis 1 is out of bounds|2D array|2-dimensional).*"
    r"\n`(\w+)` was given an array of shape \(\d+,\)": (
        f"You gave `{{0}}` a one-dimensional array, but it takes a table of rows. {ONE_ROW}"
    ),
    r"(?s)(?:not tuple|'list').*\n`(\w+)` was given a list": (
        "You gave `{0}` a list, but it takes an array. Wrap the list in `np.array(...)`."
    ),
    r"\n`(\w+)` was given (.*)": (
        "It arose inside `{0}`, when you gave it {1}. Read again what `{0}` takes."
    ),
    r"Expected 2D array|must be a 2-dimensional array|Expected a 2-dimensional": (
        f"A function that takes a table, with rows and columns, got something else. {ONE_ROW} "
        "A single column becomes one with `x[:, None]`."
    ),
    r"ufunc 'bitwise_xor'|for \^=?:": SQUARE,
    r"ufunc 'bitwise_(?:and|or)'|operand type\(s\) for [&|]=?: '(?:numpy.)?float": (
        "`&` or `|` met numbers with fractions. They bind more tightly than `<` and `>`, so each "
        "comparison needs brackets: `(a < b) | (c > d)`."
    ),
    r"ufunc '(\w+)' (?:not supported for the input|did not contain a loop)": (
        "NumPy's `{0}` takes numbers, and got something else, such as `None` or text."
    ),
    r"truth value of an? (?:array|Series|DataFrame)": (
        "A whole array stands where Python needs one True or False: in `if`, `while`, `and`, `or`, "
        "`not`, or the built-in `min` or `max`. Pick one entry, or use what works entry by entry: "
        "`&`, `|`, `~`, `np.where`, `x.min(axis=0)`."
    ),
    r"truth value of an empty array": "An empty array is neither True nor False. Test its `len`.",
    r"TypeError: .*NoneType|AttributeError: 'NoneType'": f"A value is `None` here. {NONE}",
    rf"{OPERANDS}.*'{FUNCTION}'|'{FUNCTION}' object (?:is not (?:subscr|iter)|has no)"
    rf"|type '{FUNCTION}' has no len": f"A function is used here as if it were its result. {CALL}",
    r"can only concatenate (list|tuple) \(not \"([\w.]+)\"\)": (
        "After a {0}, `+` joins on another {0}, and this is of type `{1}`. To add one entry, put "
        "it in brackets: `items + [x]`. For arithmetic, use `np.array(items)`."
    ),
    rf"{OPERANDS}.*'tuple'": (
        "A tuple is used here as if it were one number. If a function returns several things, "
        "take them apart first: `a, b = ...`."
    ),
    rf"{OPERANDS}.*'list'|can't multiply sequence by non-int|bad operand type for .*'list'": (
        "A list cannot do arithmetic or be compared with a number, as an array can. Make it one "
        "first, with `np.array(...)`."
    ),
    rf"{OPERANDS}.*'dict'": "A whole dict is used here as a number. Pick an entry by its key.",
    rf"{OPERANDS}.*'str'|can only concatenate str|could not convert string to float": (
        "Text is used here as if it were a number."
    ),
    r"'([\w.]+)' object is not callable": (
        "Round brackets follow a value of type `{0}`, so Python tries to call it. Multiplying "
        "needs `*`, and indexing needs `[ ]`. Or has a variable taken a function's name?"
    ),
    r"'(?:numpy\.)?(?:int|float|bool)\d*' object (?:is not (?:subscr|iter)|does not support item)"
    r"|invalid index to scalar|of type '(?:numpy\.)?(?:int|float)\d*' has no len"
    r"|non-iterable (?:numpy\.)?(?:int|float)|0-d array|unsized object": (
        "A single number is used here as if it had entries. To count up to `n`, use `range(n)`; "
        "to keep several numbers from a sum or a mean, give `axis=`."
    ),
    r"'(set|zip|map|generator|dict_\w+)' object is not subscriptable": (
        "A value of type `{0}` has no positions. Make a list of it first, with `list` or `sorted`."
    ),
    r"only integer scalar arrays can be converted|list indices must be .* not (?:tuple|list)": (
        "Several positions stand where one whole number is needed. A list takes only one at a "
        "time: make it an array first, with `np.array(...)`."
    ),
    r"only (?:0-dimensional|length-1|size-1) arrays can be converted": (
        "An array stands where one number is needed. `float`, `int` and the functions of `math` "
        "take one number; NumPy's, such as `np.log`, take arrays."
    ),
    r"indices must be integers.*'?str": "A word is used as an index on something that is no dict.",
    r"indices must be integers|only integers, slices|must be of integer \(or boolean\) type"
    r"|float\d*' object cannot be interpreted as an integer|Cannot cast array data from .*float": (
        "A position or a count must be an integer, and this is not one. `/` and `np.zeros` give "
        "floats, even 2.0: use `//`, `int(...)` or `dtype=int`."
    ),
    r"'([\w.]+)' object cannot be interpreted as an integer": (
        "One whole number is needed here, and this is of type `{0}`. Is a `len(...)` missing?"
    ),
    r"Cannot cast ufunc .* output from dtype\('float\d+'\) to dtype\('int": (
        "An array of integers cannot take fractions in place. Write `x = x / y` for `x /= y`, or "
        "start from floats."
    ),
    r"Cannot interpret '\d+' as a data type": (
        "A number stands where NumPy expects a type. A shape is one argument, in brackets of its "
        "own: `np.zeros((rows, columns))`."
    ),
    r"(\w*stack)\(\) takes 1 positional": ("`np.{0}` takes one list of arrays: `np.{0}([a, b])`."),
    r"(\w+)\(\) missing \d+ required \S+ arguments?: (.*)": (
        "`{0}` is called without {1}. Every call needs all its arguments, a recursive one too."
    ),
    r"(\w+)\(\) takes .* but (\d+) (?:were|was) given": (
        "`{0}` is called with more arguments than it takes. Compare the call with its `def`."
    ),
    r"(\w+)\(\) (?:got an unexpected keyword argument|takes no keyword arguments)": (
        "`{0}` has no argument of that name. Python's own `sum`, `min` and `max` have no `axis`; "
        "NumPy's do."
    ),
    r"unhashable type: '([\w.]+)'": (
        "A value of type `{0}` cannot be in a set, or be a dict's key. Use one entry, or a tuple."
    ),
    r"'tuple' object does not support item assignment": (
        "A tuple cannot be changed. Make a list or an array of it first."
    ),
    r"could not be broadcast together with shapes (\(.*?\)) (\(.*?\))": (
        "Arrays of the shapes {0} and {1} cannot be combined entry by entry. NumPy lines shapes up "
        "from the right, and the sizes must be equal or 1. Print each `.shape`: is one of another "
        "length than you think, or does it need `[:, None]`?"
    ),
    r"could not broadcast input array from shape (\(.*?\)) into shape (\(.*?\))": (
        "An array of shape {0} is stored in a place of shape {1}."
    ),
    r"matmul: Input operand|shapes .* not aligned": (
        "In `A @ B`, `A` needs as many columns as `B` has rows. Print each `.shape`: is a `.T` "
        "missing, or the order wrong?"
    ),
    r"all the input array|must have the same number of columns": (
        "The arrays do not fit together. Print each `.shape`, and check rows against columns."
    ),
    r"setting an array element with a sequence|argument must be .* number, not '(?:list|tuple)'": (
        "Several numbers stand where there is room for one, or an array's rows differ in length."
    ),
    r"boolean index did not match.* axis (\d+).*? is (\d+) .* is (\d+)": (
        "A mask of length {2} is used on an axis of length {1}. Was it made from another array, "
        "or is it meant for the other axis? `X[mask]` picks rows, and `X[:, mask]` columns."
    ),
    r"too many indices for array: array is (\d+)-dimensional, but (\d+)": (
        "A {0}-dimensional array is given {1} indices. Print its `.shape`."
    ),
    r"axis (-?\d+) is out of bounds for array of dimension (\d+)": (
        "A {1}-dimensional array has no axis {0}. Axes are numbered from 0."
    ),
    r"index (-?\d+) is out of bounds for axis (\d+) with size (\d+)": (
        "Position {0} is asked for along axis {1}, which has length {2}. Positions start at 0, so "
        "the last is one less than the length."
    ),
    r"(?:list|tuple|string) (?:assignment )?index out of range": (
        "A position past the end is asked for. Positions start at 0, so the last is one less than "
        "the length, and an empty list has none."
    ),
    r"object too deep for desired array": (
        "A function that takes one row of numbers got a table. Give it one row or column at a time."
    ),
    r"empty sequence|iterable argument is empty|zero-size array|All-NaN slice": (
        f"The least or the greatest of no numbers at all is asked for. {EMPTY}"
    ),
    r"pop from (?:an )?empty": "An entry is taken from something that is already empty.",
    r"(?:too many|not enough) values to unpack \(expected (\d+)": (
        "There are {0} names on the left of `=` or after `for`, and another number of values for "
        "them. Print what is being taken apart."
    ),
    r"cannot reshape array of size (\d+) into shape (\(.*?\))": (
        "{0} numbers do not fill the shape {1}."
    ),
    r"math domain error|expected a (?:positive|nonnegative) input": (
        "A function of `math` got a number that it is not defined for, as in the logarithm of 0 or "
        "the root of a negative number. Treat that case first."
    ),
    r"Input \w* ?contains NaN|cannot convert float NaN": (
        "NaN has reached something that needs real numbers. Find it with `np.isnan`."
    ),
    r"LinAlgError: (?:Incompatible dim|.*must be square|\d-dimensional array given)": (
        "The shapes do not fit this equation. Print each `.shape`: the table needs a row for "
        "each target."
    ),
    r"^ZeroDivisionError": "Something is divided by 0. What is 0 or empty for the input below?",
    r"^RecursionError": (
        "A function calls itself without end. Each call must get a smaller problem, and the "
        "smallest must return before the next call."
    ),
    r"^KeyError: ([^`\n]{1,60})(?:\n|$)": (
        "The key {0} is looked up in something that does not have it. Check its spelling, and "
        "whether you test with `in` on the very thing that you then read."
    ),
    r"^UnboundLocalError: .*?'(\w+)'": (
        "`{0}` is read before the function has set it. Give it a value before the loop or the `if`."
    ),
    r"^NameError: name '(\w+)'": (
        "Nothing is called `{0}` here. Check its spelling, whether it needs an import or `np.` "
        "in front, and that the cell which defines it has run."
    ),
    r"'dict' object has no attribute '(\w+)'": (
        'A dict has no `.{0}`. Its entries are read with square brackets: `d["{0}"]`.'
    ),
    r"'(list|tuple)' object has no attribute '(sum|mean|shape|T|min|max|arg\w+|std|astype|size)'": (
        "A {0} has no `.{1}`, as an array has. Make it one first, with `np.array(...)`."
    ),
    r"'numpy.ndarray' object has no attribute '(append|index|count|remove|pop|extend)'": (
        "An array has no `.{0}`, as a list has. Use a list, or `.tolist()`."
    ),
    r"'([\w.]+)' object has no attribute '(\w+)'": (
        "This value is of type `{0}`, which has no `.{1}`. Is it what you take it for?"
    ),
    r"module '([\w.]+)' has no attribute '(\w+)'": "`{0}` has no `{1}`. Check the spelling.",
    r"changed size during iteration": "A loop changes what it runs over. Loop over a copy.",
}


def in_words(kind: str, detail: str) -> str:
    """`detail` is an Outcome's: the message, and then the student's line, which is not searched.

    >>> in_words("ZeroDivisionError", "division by zero")
    'Something is divided by 0. What is 0 or empty for the input below?'
    """
    text = re.sub(r"(?m)^in \S+, line \d+ of its cell: .*", "", f"{kind}: {detail}")
    found = ((re.search(pattern, text), words) for pattern, words in WORDS.items())
    return next((words.format(*match.groups()) for match, words in found if match), "")
