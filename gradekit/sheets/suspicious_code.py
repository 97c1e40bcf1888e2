"""Lines of a function that run without an error, but seldom do what their writer meant."""

import ast
import inspect
import linecache
import re
import textwrap
from collections.abc import Iterator, Sized
from functools import lru_cache
from itertools import chain
from numbers import Number
from tokenize import TokenError
from types import CodeType, FunctionType
from typing import Any

SQUARE = "In Python `^` is not a power: a square is `x**2`."
OUTER = "Your function reads `{}` from the notebook, and not from its arguments. Is that meant?"
CONSTANT = re.compile(r"[A-Z][A-Z_\d]{2,}|e|pi|inf|nan")
NAN = re.compile(r"(np|numpy|math)\.nan|float\('nan'\)")
PURE = re.compile(  # these return their result, and change nothing
    r"sorted|abs|round|np\.(append|delete|insert|sort|unique|clip|round|abs|concatenate|[vh]stack)"
    r"|.*\.(astype|reshape|clip|round|copy)"
)
WHOLE = re.compile(r"sum|len|set|min|max|sorted|np\.(sum|min|max|unique)")  # of a joined list


def suspect(function: FunctionType, inputs: dict[str, Any]) -> str:
    """A sentence on the first such line."""
    code, home = function.__code__, function.__globals__
    lists = (name for name, value in inputs.items() if isinstance(value, list))
    data = (name for name in code.co_names if issubclass(type(home.get(name)), Sized | Number))
    return _suspect(code, frozenset(lists), frozenset(data))


@lru_cache(maxsize=100)
def _suspect(code: CodeType, lists: frozenset[str], data: frozenset[str]) -> str:
    """`lists` names the arguments that are lists, and `data` the notebook's own variables."""
    try:
        lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]
        [function] = ast.parse(textwrap.dedent("".join(inspect.getblock(lines)))).body
        rebound = _names(function, ast.Store)
        outer = data & _names(function, ast.Load) - rebound - {*code.co_varnames}
        stray = (OUTER.format(name) for name in sorted(outer) if not CONSTANT.fullmatch(name))
        return next(chain(_remarks(function, lists - rebound), stray, _unread(function)), "")
    except (SyntaxError, ValueError, TokenError, RecursionError):  # its source is not to be had
        return ""


def _names(tree: ast.AST, use: type[ast.expr_context]) -> set[str]:
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    updated = (node.target for node in ast.walk(tree) if isinstance(node, ast.AugAssign))
    found = [*(name for name in names if isinstance(name.ctx, use)), *updated]
    return {name.id for name in found if isinstance(name, ast.Name)}


def _unread(function: ast.AST) -> Iterator[str]:
    read = _names(function, ast.Load)
    for node in ast.walk(function):
        match node:
            case ast.FunctionDef(args=args) if node is function:
                for name in (arg.arg for arg in args.args if arg.arg not in read):
                    yield f"Your function never reads its argument `{name}`."
            case ast.Assign(targets=[ast.Name(name)]) if name not in read and name != "_":
                yield f"Your function sets `{name}`, but never uses it."
            case ast.For(body=body) if not any(isinstance(n, ast.Break) for n in ast.walk(node)):
                targets = (step.targets[0] for step in body if isinstance(step, ast.Assign))
                for name in (one.id for one in targets if isinstance(one, ast.Name)):
                    if name in read - _names(node, ast.Load):
                        yield f"Each round of the loop overwrites `{name}`. Only the last counts."


def _remarks(node: ast.AST, lists: frozenset[str]) -> Iterator[str]:
    def quoted(part: ast.AST = node) -> str:
        return f"`{ast.unparse(part)[:60]}`"

    match node:
        case ast.BinOp(op=ast.BitXor(), right=ast.Constant(value=2 | 3)):
            yield SQUARE
        case ast.BinOp(op=ast.FloorDiv(), right=right) if not isinstance(right, ast.Constant):
            yield f"In {quoted()}, `//` rounds down. If the fraction matters, use `/`."
        case ast.BinOp(ast.Name(a), ast.Add(), ast.Name(b)) if {a, b} <= lists:
            yield (
                f"`{a}` and `{b}` are lists, so {quoted()} joins them end to end. If you mean to "
                "add them entry by entry, make them arrays first."
            )
        case ast.Compare(ops=[ast.Eq() | ast.NotEq()], comparators=[other]):
            if NAN.fullmatch(ast.unparse(other)):
                yield f"{quoted()} finds no NaN, since NaN equals nothing. Use `np.isnan`."
        case ast.Expr(ast.Call(func=function, keywords=keywords) as call):
            in_place = any(keyword.arg in ("out", "inplace") for keyword in keywords)
            if PURE.fullmatch(ast.unparse(function)) and not in_place:
                yield f"{quoted(call)} changes nothing: it returns its result, which is not kept."
        case ast.For(body=[*above, ast.Return() as last]):
            if not any(isinstance(one, ast.Continue) for step in above for one in ast.walk(step)):
                yield f"{quoted(last)} is inside the loop, which so ends in its first round."
        case ast.arguments(defaults=defaults) if any(isinstance(d, ast.List) for d in defaults):
            yield "A list as a default argument is made once, and keeps what earlier calls put in."
        case ast.Subscript(value=value):  # a position is meant to be whole
            yield from _remarks(value, lists)
            return
        case ast.Call(func=function) if WHOLE.fullmatch(ast.unparse(function)):
            lists = frozenset()
    for child in ast.iter_child_nodes(node):
        yield from _remarks(child, lists)
