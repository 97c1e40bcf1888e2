"""Small changes to a student's function, each of which would undo one common mistake.

These are only candidates. A message is shown only if the changed function passes every case.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any

REDUCTIONS = {
    *("sum", "mean", "std", "var", "norm", "any", "all", "average", "median", "count_nonzero"),
    *("min", "max", "argmin", "argmax", "nanmean", "nanmin", "nanmax"),
}
OPPOSITE_NAMES = [("min", "max"), ("argmin", "argmax"), ("any", "all"), ("sum", "mean")]
OTHER_OPERATORS = {
    "+": ["-"],
    "-": ["+"],
    "*": ["/"],
    "/": ["*"],
    "//": ["/"],
    "&": ["|"],
    "|": ["&"],
    "and": ["or"],
    "or": ["and"],
    "<": ["<=", ">"],
    "<=": ["<", ">="],
    ">": [">=", "<"],
    ">=": [">", "<="],
    "==": ["!="],
    "!=": ["=="],
}
Position = tuple[int, int]  # a line and a column, as `ast` counts them
Edit = tuple[Position, Position, str]  # the text between two positions is replaced


@dataclass(frozen=True)
class Correction:
    line: int  # where the mistake is
    message: str
    edits: list[Edit]


def start(node: Any) -> Position:
    return node.lineno, node.col_offset


def end(node: Any) -> Position:
    return node.end_lineno, node.end_col_offset


def edited(lines: list[str], edits: list[Edit]) -> str:
    """Return the source after the edits. A line that an edit adds keeps the indentation."""
    encoded = [line.encode() for line in lines]  # the columns of `ast` count bytes
    source = b"".join(encoded)
    for first, last, text in sorted(edits, reverse=True):
        a, b = (len(b"".join(encoded[: line - 1])) + column for line, column in (first, last))
        indent = encoded[first[0] - 1][: first[1]]
        source = source[:a] + text.encode().replace(b"\n", b"\n" + indent) + source[b:]
    return source.decode()


def python_mistakes(function: ast.FunctionDef) -> Iterator[Correction]:
    """Yield corrections for code that does not do what the student meant it to do."""
    for node in ast.walk(function):
        if isinstance(node, ast.For | ast.While):
            yield from _of_loop(node, function)
        yield from _of_rows_and_columns(node)
    yield from _of_brackets(function)


def formula_mistakes(function: ast.FunctionDef, lines: list[str]) -> Iterator[Correction]:
    """Yield corrections that replace one operator, function, axis or variable."""
    for node in ast.walk(function):
        yield from _of_operators(node, lines)
        yield from _of_functions(node)
    yield from _of_variables(function)


def _of_loop(loop: ast.For | ast.While, function: ast.FunctionDef) -> Iterator[Correction]:
    used = {node.id for node in ast.walk(loop) if isinstance(node, ast.Name)}
    for node in ast.walk(function):
        if not isinstance(node, ast.Assign) or start(node) > end(loop):
            continue
        target, code = ast.unparse(node.targets[0]), ast.unparse(node)
        if start(node) > start(loop):
            message = (
                f"`=` replaces `{target}` each time the loop repeats, so the earlier values are "
                "lost. Combine the new value with the old one. For a sum, use `+=`."
            )
            for operator in "+&|":
                edit = start(node), end(node), f"{target} {operator}= {ast.unparse(node.value)}"
                yield Correction(node.lineno, message, [edit])
            message = (
                f"This line is inside the loop of line {loop.lineno}, so `{target}` starts again "
                "each time the loop repeats. Move the line above the loop."
            )
            edits = [_insert_above(loop, code), (start(node), end(node), "pass")]
            yield Correction(node.lineno, message, edits)
        elif target in used:
            message = (
                f"This line is outside the loop of line {loop.lineno}. So when the loop repeats, "
                f"`{target}` keeps its value from the last time. Move the line into the loop."
            )
            yield Correction(node.lineno, message, [_insert_above(loop.body[0], code)])


def _insert_above(statement: ast.stmt, code: str) -> Edit:
    return start(statement), start(statement), f"{code}\n"


def _of_rows_and_columns(node: ast.AST) -> Iterator[Correction]:
    match node:
        case ast.Subscript(table, ast.Name() | ast.Constant(int()) | ast.BinOp() as index):
            name, j = ast.unparse(table), ast.unparse(index)
            message = (
                f"`{name}[{j}]` selects from the rows. To select from the columns, write "
                f"`{name}[:, {j}]`."
            )
            yield Correction(node.lineno, message, [(start(index), start(index), ":, ")])
        case ast.Call(keywords=[]) if _called_name(node) in REDUCTIONS:
            message = (
                f"`{_called_name(node)}` has no `axis`, so it gives one result for the whole "
                "table. Use `axis=1` for one result per row, or `axis=0` for one per column."
            )
            for axis in 0, 1:
                call = ast.Call(node.func, node.args, [ast.keyword("axis", ast.Constant(axis))])
                edit = start(node), end(node), ast.unparse(call)
                yield Correction(node.lineno, message, [edit])


def _called_name(call: ast.Call) -> str:
    return ast.unparse(call.func).rpartition(".")[2]


def _of_brackets(node: ast.AST) -> Iterator[Correction]:
    """Put one pair of brackets into each calculation, in every possible place."""
    message = (
        "A pair of brackets is missing. Python calculates `**` first, then `*` and `/`, and then "
        "`+` and `-`. For example, `a + b / n` divides only `b`, and `(a + b) / n` divides the sum."
    )
    operands = _operands(node)
    for first, last in combinations(operands, 2):
        edits = [(start(first), start(first), "("), (end(last), end(last), ")")]
        yield Correction(first.lineno, message, edits)
    for operand in operands:
        for child in ast.iter_child_nodes(operand):
            yield from _of_brackets(child)


def _operands(node: Any) -> list[Any]:
    if isinstance(node, ast.BinOp):
        return _operands(node.left) + _operands(node.right)
    return [node]


def _of_operators(node: ast.AST, lines: list[str]) -> Iterator[Correction]:
    match node:
        case ast.BinOp(left, _, right) | ast.BoolOp(_, [left, right]):
            sides = [left, right]
        case ast.Compare(left, _, others):
            sides = [left, *others]
        case _:
            return
    for left, right in pairwise(sides):
        if left.end_lineno != right.lineno:
            continue
        between = lines[right.lineno - 1].encode()[left.end_col_offset : right.col_offset].decode()
        operator = between.strip(" ()")
        for other in OTHER_OPERATORS.get(operator, []):
            code = " ".join(str(ast.get_source_segment("".join(lines), node)).split())
            message = f"Check the operator `{operator}` in `{code}`."
            if other.rstrip("=") == operator.rstrip("="):
                message += " What should happen when the two sides are equal?"
            text = between.replace(operator, other)
            yield Correction(right.lineno, message, [(end(left), start(right), text)])


def _of_functions(node: ast.AST) -> Iterator[Correction]:
    match node:
        case ast.keyword("axis", ast.Constant(0 | 1 as axis) as value):
            message = (
                f"`axis={axis}` is the wrong axis. `axis=0` works down each column, and `axis=1` "
                "works along each row."
            )
            yield Correction(value.lineno, message, [(start(value), end(value), str(1 - axis))])
        case ast.BinOp(left, ast.Mult(), ast.Constant(2)):
            edit = start(node), end(node), f"({ast.unparse(left)}) ** 2"
            yield Correction(node.lineno, "`* 2` doubles a number. A square is `** 2`.", [edit])
        case ast.Call(function):
            name = _called_name(node)
            for other in (b if name == a else a for a, b in OPPOSITE_NAMES if name in (a, b)):
                edit = start(function), end(function), ast.unparse(function)[: -len(name)] + other
                yield Correction(node.lineno, f"Check whether you need `{name}` here.", [edit])


def _of_variables(function: ast.FunctionDef) -> Iterator[Correction]:
    names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
    own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    own |= {argument.arg for argument in function.args.args}
    for name in names:
        if name.id in own and isinstance(name.ctx, ast.Load):
            message = f"Check each `{name.id}` in this line. Is it the right variable?"
            for other in sorted(own - {name.id}):
                yield Correction(name.lineno, message, [(start(name), end(name), other)])
