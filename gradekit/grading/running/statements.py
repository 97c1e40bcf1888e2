"""Split cells into top-level statements, so that the others still run if one fails."""

import ast
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from IPython.core.inputtransformer2 import TransformerManager

from gradekit.sheets.dependencies import Step, steps_of

STARTS_A_BLOCK = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
TEXT = re.compile(r"""#[^\n]*|("{3}|'{3}).*?\1|"[^"\n]*"|'[^'\n]*'""", re.DOTALL)
LONGEST_STATEMENT = 40  # in unindented lines, within a cell that has a syntax error
Transform = Callable[[str], str]  # from IPython's language to Python
PLAIN: Transform = TransformerManager().transform_cell


@dataclass(kw_only=True)
class Statement(Step):
    cell: int
    line: int
    text: str  # its first line
    imports: bool
    invalid: bool  # it is not Python
    blank: bool  # an answer as the sheet hands it out
    shape: int  # the same for assignments that differ only in layout and comments

    @classmethod
    def received(cls, fields: dict[str, Any]) -> Self:
        fields.update({name: {*fields[name]} for name in ("reads", "binds", "writes")})
        return cls(**fields)

    def __str__(self) -> str:
        return f"Cell {self.cell}, line {self.line}" + (f" (`{self.text}`)" if self.text else "")


class Code(NamedTuple):
    source: str  # the text to which the node's line numbers refer
    node: ast.stmt | SyntaxError


def split(cells: dict[str, str], transform: Transform = PLAIN) -> list[tuple[Statement, Code]]:
    """Return the statements of the code `cells`, which are keyed by their cell numbers."""
    parsed = [(int(n), code) for n, source in cells.items() for code in _parse(source, transform)]
    steps = steps_of(_meant(code) for _, code in parsed)
    statements, written = [], set[str]()
    for (cell, code), step in zip(parsed, steps, strict=True):
        if (blank := _is_blank(code.node)) and step.writes & written:
            continue  # a second copy of a blank wipes out no answer
        written |= step.writes
        line, imports = code.node.lineno or 1, isinstance(code.node, ast.Import | ast.ImportFrom)
        text = "".join(cells[str(cell)].split("\n", line)[line - 1 : line]).strip()[:80]
        is_data = isinstance(code.node, ast.Assign | ast.For)
        shape = zlib.crc32(ast.dump(code.node).encode()) if is_data else 0  # type: ignore[arg-type]
        facts = {"imports": imports, "blank": blank, "shape": shape, **vars(step)}
        invalid = isinstance(code.node, SyntaxError)
        statement = Statement(cell=cell, line=line, text=text, invalid=invalid, **facts)
        statements.append((statement, code))
    return statements


def imports_of(cells: dict[str, str]) -> list[str]:
    """Return the top-level import statements."""
    return [ast.unparse(code.node) for s, code in split(cells) if s.imports]  # type: ignore[arg-type]


def _meant(code: Code) -> ast.AST:
    """Return the code's syntax tree. Invalid code counts as deleting the names that it defines."""
    if isinstance(code.node, ast.stmt):
        return code.node
    names = re.findall(r"^(?:def +|(?=\w+ *=))(\w+)", code.source, re.MULTILINE)
    return ast.Delete([ast.Name(name, ast.Del()) for name in names])


def _parse(source: str, transform: Transform) -> Iterator[Code]:
    """Yield each statement of a cell, and a syntax error for each part that is not Python."""
    whole = _parse_whole(source, transform)
    if not isinstance(whole, SyntaxError):
        yield from whole
        return
    lines = source.split("\n")
    outline = TEXT.sub(lambda text: text[0].replace("\n", "\n "), source).split("\n")
    starts = [0, *(i for i, line in enumerate(outline) if i and STARTS_A_BLOCK.match(line))]
    while starts:
        start, ends = starts[0], [*starts[1:], len(lines)][:LONGEST_STATEMENT]
        texts = ["\n" * start + "\n".join(lines[start:end]) for end in ends]
        for taken, text in enumerate(texts, 1):
            if not isinstance(part := _parse_whole(text, transform), SyntaxError):
                yield from part
                break
            if taken == 1:
                error = part
        else:
            taken = 1
            yield Code(texts[0], error)
        del starts[:taken]


def _parse_whole(source: str, transform: Transform) -> list[Code] | SyntaxError:
    try:
        with suppress(SyntaxError):  # perhaps only `%magic` or `!command`
            return [*_codes(source, transform)]
        above = re.match(r"([ \t]*\n)*", source)[0]  # type: ignore[index]
        return [*_codes(above + transform(source[len(above) :]), transform)]
    except SyntaxError as error:
        return error
    except Exception as error:  # a null byte, endless nesting, or IPython's tokenizer gives up
        return SyntaxError(type(error).__name__)


def _codes(source: str, transform: Transform) -> Iterator[Code]:
    """Yield the statements. Split `import a, b` in two, and unwrap the body of `%%time`."""
    for node in ast.parse(source).body:
        match node:
            case ast.Import(names):
                yield from (Code(source, ast.copy_location(ast.Import([n]), node)) for n in names)
            case ast.Expr(
                ast.Call(
                    ast.Attribute(attr="run_cell_magic"),
                    [ast.Constant("time"), _, ast.Constant(str(body))],
                )
            ):
                yield from _parse("\n" * node.lineno + body, transform)
            case _:
                yield Code(source, node)


def _is_blank(node: ast.stmt | SyntaxError) -> bool:
    """Return whether this is an unanswered function or variable, as the sheet has it."""
    match node:
        case ast.Assign(value=ast.Constant(value)):
            return value is ...
        case ast.FunctionDef(
            body=[ast.Raise(ast.Name(name))] | [ast.Expr(ast.Constant()), ast.Raise(ast.Name(name))]
        ):
            return name == "NotImplementedError"
    return False
