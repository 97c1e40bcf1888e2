"""Convert an author's `probe` or `check` to text, so that another process can run it."""

import ast
import builtins
import linecache
import sys
from collections.abc import Callable, Collection
from types import FunctionType, ModuleType
from typing import Any

from gradekit.sheets.dependencies import steps_of
from gradekit.sheets.inputs import Function, encode
from gradekit.sheets.plain_values import NotData
from gradekit.sheets.solution_markers import is_hidden


def portable(function: Callable[..., Any], answers: Collection[str]) -> Function:
    """Bundle the function with all that it uses. It must not use `answers` or solution code."""
    lines, constants = dict[str, str](), dict[str, Any]()

    def take(name: str, thing: Any) -> None:
        if name in answers:
            raise NotData(f"it uses the solution's `{name}`")
        if name in lines or name in constants:
            return
        if imported := _import_of(thing):
            lines[name] = f"{imported} as {name}"
        elif isinstance(thing, FunctionType):
            lines[name] = ""  # it may call itself
            node = _definition(thing)
            cells = zip(thing.__code__.co_freevars, thing.__closure__ or (), strict=True)
            known = thing.__globals__ | {free: cell.cell_contents for free, cell in cells}
            for used in sorted(steps_of([node])[0].reads - {getattr(node, "name", "")}):
                if used in known and known[used] is not vars(builtins).get(used, ...):
                    take(used, known[used])
            del lines[name]  # it goes after what it uses, since a default argument is read at once
            own = f"{ast.unparse(node)}\n{name} = {node.name}" if hasattr(node, "name") else ""
            lines[name] = own or f"{name} = {ast.unparse(node)}"
        else:
            try:
                encode(thing)
            except NotData:
                raise NotData(f"it uses `{name}`, which is a {type(thing).__name__}") from None
            constants[name] = thing

    if isinstance(function, Function):
        return function
    take("_main", function)
    return Function("\n".join([*lines.values(), "_main"]), **constants)


def _import_of(thing: Any) -> str:
    """Return the import statement for a library's module, class or function."""
    if isinstance(thing, ModuleType):
        return f"import {thing.__name__}"
    module, name = getattr(thing, "__module__", "__main__"), getattr(thing, "__name__", "")
    is_library = module != "__main__" and getattr(sys.modules.get(module), name, None) is thing
    return f"from {module} import {name}" if is_library and thing is not None else ""


def _definition(function: FunctionType) -> Any:
    """Find the function's `def` or `lambda` in the source of its cell."""
    code = function.__code__
    lines = linecache.getlines(code.co_filename)
    spans = [
        (a, c, b, d) for a, b, c, d in code.co_positions() if (c, d) not in [(0, 0), (None, None)]
    ]

    def fits(node: ast.AST) -> bool:
        if isinstance(node, ast.FunctionDef):
            first = min(one.lineno for one in [node, *node.decorator_list])  # type: ignore
            return (node.name, first) == (code.co_name, code.co_firstlineno)
        if not isinstance(node, ast.Lambda) or code.co_name != "<lambda>":
            return False
        start, end = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
        return node.lineno == code.co_firstlineno and all(
            start <= s[:2] and s[2:] <= end for s in spans
        )  # type: ignore

    if not (found := [*filter(fits, ast.walk(ast.parse("".join(lines))))]):
        raise NotData(f"the source of `{code.co_name}` cannot be found")
    if is_hidden(lines, code.co_firstlineno):
        raise NotData(f"`{code.co_name}` is solution code")
    return found[-1]
