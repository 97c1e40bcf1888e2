"""Find lines of a function that are valid Python, but seldom do what the student meant."""

import ast
import linecache
import re
from collections.abc import Iterator, Sized
from functools import lru_cache
from itertools import chain
from numbers import Number
from types import CodeType, FunctionType
from typing import Any

SQUARE = "In Python, `^` is not a power. The square of `x` is `x**2`."
BRACKETS = (
    "Python calculates `&` and `|` before `<` and `>`. So each comparison needs its own brackets: "
    "`(a > b) | (c > d)`."
)
CONSTANT = re.compile(r"[A-Z][A-Z_\d]{2,}|e|pi|inf|nan")
NAN = re.compile(r"(np|numpy|math)\.nan|float\('nan'\)")
RETURNS_A_COPY = re.compile(
    r"sorted|abs|round|np\.(append|delete|insert|sort|unique|clip|round|abs|concatenate|[vh]stack)"
    r"|.*\.(astype|reshape|clip|round|copy)"
)
TAKES_JOINED_LISTS = re.compile(r"sum|len|set|min|max|sorted|np\.(sum|min|max|unique)")


def suspect(function: FunctionType, inputs: dict[str, Any]) -> str:
    """Return a remark on the first suspicious line of the function, or an empty string."""
    code, home = function.__code__, function.__globals__
    lists = (name for name, value in inputs.items() if isinstance(value, list))
    data = (name for name in code.co_names if issubclass(type(home.get(name)), Sized | Number))
    try:
        return _suspect(code, frozenset(lists), frozenset(data))
    except RecursionError:
        return ""


def definition_of(code: CodeType) -> ast.FunctionDef | None:
    """Return the `def` statement that made this code, if it is at the top level of its cell."""
    try:
        cell = ast.parse("".join(linecache.getlines(code.co_filename)))
    except (SyntaxError, ValueError, RecursionError):
        return None
    for node in cell.body:
        if isinstance(node, ast.FunctionDef) and node.lineno == code.co_firstlineno:
            return node
    return None


@lru_cache(maxsize=100)
def _suspect(code: CodeType, lists: frozenset[str], data: frozenset[str]) -> str:
    """`lists` names the arguments that are lists, and `data` the notebook's own variables."""
    if not (function := definition_of(code)):
        return ""
    assigned = _names(function, ast.Store)
    from_notebook = (
        f"Your function reads the variable `{name}` from the notebook. Should it use one of its "
        "arguments instead?"
        for name in sorted(data & _names(function, ast.Load) - assigned - {*code.co_varnames})
        if not CONSTANT.fullmatch(name)
    )
    return next(chain(_remarks(function, lists - assigned), from_notebook, _unused(function)), "")


def _names(tree: ast.AST, use: type[ast.expr_context]) -> set[str]:
    """Return the names that are read, or those that are assigned. `x += 1` counts as both."""
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    updated = (node.target for node in ast.walk(tree) if isinstance(node, ast.AugAssign))
    found = [*(name for name in names if isinstance(name.ctx, use)), *updated]
    return {name.id for name in found if isinstance(name, ast.Name)}


def _unused(function: ast.FunctionDef) -> Iterator[str]:
    """Yield a remark on each argument or calculated value that is never used."""
    read = _names(function, ast.Load)
    for name in (arg.arg for arg in function.args.args if arg.arg not in read):
        yield f"Your function never uses its argument `{name}`."
    returns = any(isinstance(node, ast.Return) and node.value for node in ast.walk(function))
    for node in ast.walk(function):
        match node:
            case ast.Assign(targets=[ast.Name(name)]) if name not in read and name != "_":
                yield f"Your function sets `{name}`, but never uses it."
            case ast.Expr(ast.Call(ast.Name(function.name))) if returns:
                yield f"Your function calls `{ast.unparse(node)[:60]}`, but ignores the result."
            case ast.For(body=body) if not any(isinstance(n, ast.Break) for n in ast.walk(node)):
                targets = (step.targets[0] for step in body if isinstance(step, ast.Assign))
                for name in (one.id for one in targets if isinstance(one, ast.Name)):
                    if name in read - _names(node, ast.Load):
                        yield f"The loop replaces `{name}` each time. Only its last value is used."


def _remarks(node: ast.AST, lists: frozenset[str]) -> Iterator[str]:
    def quoted(part: ast.AST = node) -> str:
        return f"`{ast.unparse(part)[:60]}`"

    match node:
        case ast.BinOp(op=ast.BitXor(), right=ast.Constant(value=2 | 3)):
            yield SQUARE
        case ast.BinOp(op=ast.FloorDiv(), right=right) if not isinstance(right, ast.Constant):
            yield f"In {quoted()}, `//` rounds down. If you need the fraction, use `/`."
        case ast.BinOp(ast.Name(a), ast.Add(), ast.Name(b)) if {a, b} <= lists:
            yield (
                f"`{a}` and `{b}` are lists, so {quoted()} joins them into one longer list. To add "
                "them entry by entry, convert them with `np.array` first."
            )
        case ast.Compare(ops=[ast.Eq() | ast.NotEq()], comparators=[other]):
            if NAN.fullmatch(ast.unparse(other)):
                yield f"{quoted()} cannot find NaN, because NaN equals nothing. Use `np.isnan`."
        case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE(), *_], others):
            operators = (getattr(side, "op", None) for side in [left, *others])
            if any(isinstance(operator, ast.BitOr | ast.BitAnd) for operator in operators):
                yield BRACKETS
        case ast.Expr(ast.Call(func=function, keywords=keywords) as call):
            in_place = any(keyword.arg in ("out", "inplace") for keyword in keywords)
            if RETURNS_A_COPY.fullmatch(ast.unparse(function)) and not in_place:
                yield f"{quoted(call)} returns a new value, and your code does not store it."
        case ast.For(body=[*above, ast.Return() as last]):
            if not any(isinstance(one, ast.Continue) for step in above for one in ast.walk(step)):
                yield f"{quoted(last)} is inside the loop, so the loop runs only once."
        case ast.arguments(defaults=defaults) if any(isinstance(d, ast.List) for d in defaults):
            yield "A list as a default argument keeps the entries from all earlier calls."
        case ast.Subscript(value=value):  # `//` is correct in an index, so skip the index
            yield from _remarks(value, lists)
            return
        case ast.Call(func=function) if TAKES_JOINED_LISTS.fullmatch(ast.unparse(function)):
            lists = frozenset()
    for child in ast.iter_child_nodes(node):
        yield from _remarks(child, lists)
