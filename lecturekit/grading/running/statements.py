"""Cut cells into top-level statements, so that a fault in one leaves the others standing."""

import __future__

import ast
import linecache
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from types import CodeType
from typing import Any, Self

from IPython.core.inputtransformer2 import TransformerManager

from lecturekit.sheets.dependencies import Step, steps_of

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
STARTS_A_BLOCK = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
RUNS_ITS_BODY = re.compile(r"get_ipython\(\)\.run_(line|cell)_magic\('(time|capture|prun)', ")
LONGEST_STATEMENT = 40  # in unindented lines, within a cell that has a syntax error


@dataclass(kw_only=True)
class Statement(Step):
    cell: int
    line: int
    text: str  # its first line
    fault: str = ""  # why it cannot be compiled

    @classmethod
    def received(cls, fields: dict[str, Any]) -> Self:
        fields.update({name: {*fields[name]} for name in ("reads", "binds", "writes")})
        return cls(**fields)


def split(cells: dict[str, str]) -> list[tuple[Statement, CodeType | None]]:
    """The statements of the code `cells`, which are keyed by their number in the notebook."""
    parsed = [(int(cell), *part) for cell, source in cells.items() for part in _parse(source)]
    steps = steps_of(node if isinstance(node, ast.stmt) else ast.Pass() for *_, node in parsed)
    statements: list[tuple[Statement, CodeType | None]] = []
    for (cell, source, node), step in zip(parsed, steps, strict=True):
        lines, number = source.splitlines(keepends=True), node.lineno or 1
        text = "".join(lines[number - 1 : number]).strip()[:80]
        statement = Statement(cell=cell, line=number, text=text, **vars(step))
        label = f"<cell {cell}, {hash(source):x}>"
        linecache.cache[label] = (len(source), None, lines, label)
        try:
            if isinstance(node, SyntaxError):
                raise node
            module, lazy = ast.Module([node], []), __future__.annotations.compiler_flag
            code = compile(module, label, "exec", lazy)
        except UNPARSABLE as error:
            statement.fault = f"is not valid Python: {getattr(error, 'msg', 'too deeply nested')}"
            statement.writes.update(re.findall(r"^(?:def +)?(\w+) *[(=]", source, re.MULTILINE))
            statements.append((statement, None))
            continue
        if not (_is_blank(node) and any(statement.writes & s.writes for s, _ in statements)):
            statements.append((statement, code))  # a second copy of a blank wipes out no answer
    return statements


def imports_of(cells: dict[str, str]) -> list[str]:
    """The import statements that stand on a line of their own."""
    found = []
    for line in "\n".join(cells.values()).splitlines():
        with suppress(SyntaxError, ValueError):
            if line.startswith(("import ", "from ")):
                found.append(ast.unparse(ast.parse(line).body[0]))
    return found


def _parse(source: str) -> Iterator[tuple[str, ast.stmt | SyntaxError]]:
    """Each statement or syntax error, with the text to which its line numbers refer."""
    whole = _parse_whole(source)
    if not isinstance(whole, SyntaxError):
        yield from whole
        return
    lines = source.splitlines(keepends=True)
    starts = [0, *(i for i, line in enumerate(lines) if i and STARTS_A_BLOCK.match(line))]
    while starts:
        start, ends = starts[0], [*starts[1:], len(lines)][:LONGEST_STATEMENT]
        texts = ["\n" * start + "".join(lines[start:end]) for end in ends]
        for taken, text in enumerate(texts, 1):
            if not isinstance(part := _parse_whole(text), SyntaxError):
                yield from part
                break
            if taken == 1:
                error = part
        else:
            taken = 1
            yield texts[0], error
        del starts[:taken]


def _parse_whole(source: str) -> list[tuple[str, ast.stmt | SyntaxError]] | SyntaxError:
    try:
        try:
            tree = ast.parse(source)
        except SyntaxError:  # perhaps only `%magic` or `!command`
            above = re.match(r"([ \t]*\n)*", source)[0]  # type: ignore[index]
            source = above + TransformerManager().transform_cell(source[len(above) :])
            tree = ast.parse(source)
        return [part for node in tree.body for part in _unwrap(source, node)]
    except SyntaxError as error:
        return error
    except Exception as error:  # a null byte, endless nesting, or IPython's tokenizer gives up
        return SyntaxError(type(error).__name__)


def _unwrap(source: str, node: ast.stmt) -> Iterator[tuple[str, ast.stmt | SyntaxError]]:
    """`import a, b` is two statements, and `%%time` stands for the code below it."""
    match node:
        case ast.Import(names=names):
            yield from ((source, ast.copy_location(ast.Import([name]), node)) for name in names)
        case ast.Expr(ast.Call(ast.Attribute(ast.Call()), [_, *_, ast.Constant(str(body))])) if (
            RUNS_ITS_BODY.match(ast.unparse(node))
        ):
            yield from _parse("\n" * (node.lineno - 1) + body)
        case _:
            yield source, node


def _is_blank(node: ast.stmt) -> bool:
    """Whether this is an answer as the sheet hands it out."""
    match node:
        case ast.Assign(value=ast.Constant(value)):
            return value is ...
        case ast.FunctionDef(
            body=[ast.Raise(ast.Name(name))] | [ast.Expr(ast.Constant()), ast.Raise(ast.Name(name))]
        ):
            return name == "NotImplementedError"
    return False
