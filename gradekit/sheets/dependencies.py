"""Find the statements that an answer depends on, from the names that each reads and writes.

This is an estimate. When in doubt, it includes a statement.
"""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from IPython.core.inputtransformer2 import TransformerManager

ANYTHING = "*"  # what `from x import *` binds
ONLY_SHOWS = re.compile(r"print|display|show|plot|hist|scatter|bar$|save|^to_|dump|^check$")
RUN_THEIR_TEXT = ("time", "timeit", "prun", "capture")  # IPython's magics
BIND_ANYTHING = ("run", "store", "pylab")
Scope = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@dataclass
class Step:
    """The global names that a statement touches, itself or through the functions that it calls."""

    reads: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)  # those that it binds, or may change in place
    replaces: bool = False  # whatever `binds` held before is gone
    defines: bool = False  # it binds code, which looks up `reads` anew at each call


def steps_of(statements: Iterable[ast.AST]) -> list[Step]:
    """Return a step for each statement of a notebook, in the order in which they run.

    >>> code = "def note(t): costs.append(f(t))\\nfor t in ts: note(t)"
    >>> sorted(steps_of(ast.parse(code).body)[1].writes)
    ['costs', 't']
    """
    steps, uses, effects, modules = [], dict[str, set[str]](), dict[str, set[str]](), set[str]()
    for node in statements:
        step, when_called = Step(), set[str]()
        _scan(node, step, when_called)
        step.replaces = isinstance(node, Scope | ast.Assign | ast.Import | ast.ImportFrom)
        if not isinstance(node, Scope):
            step.reads = _closure(step.reads, uses)
            step.writes.update(when_called, *(effects.get(name, ()) for name in step.reads))
        step.writes = step.binds | (step.writes - modules - uses.keys())
        for name in step.binds:
            uses.pop(name, None)
            effects[name] = when_called
        if step.defines:
            uses |= dict.fromkeys(step.binds, step.reads)
        modules = modules | step.binds if isinstance(node, ast.Import | ast.ImportFrom) else modules
        steps.append(step)
    return steps


def behind(names: Iterable[str], steps: Sequence[Step]) -> tuple[set[int], set[str]]:
    """Return the positions of the steps that `names` depend on, and every name that they read."""
    uses = {name: step.reads if step.defines else set() for step in steps for name in step.binds}
    wanted = _closure({*names, ANYTHING}, uses)
    found, read = set[int](), {*wanted}
    for position, step in reversed([*enumerate(steps)]):
        if wanted & step.writes:
            wanted -= step.binds - {ANYTHING} if step.replaces else set()
            wanted |= step.reads
            read |= step.reads
            found.add(position)
    return found, read


def _closure(names: set[str], uses: Mapping[str, set[str]]) -> set[str]:
    found = set[str]()
    while names := names - found:
        found |= names
        names = {used for name in names for used in uses.get(name, ())}
    return found


def _scan(node: ast.AST, step: Step, when_called: set[str], idle: bool = False) -> None:
    """`idle` says that the node's value is thrown away, so that a call is there for its effect."""
    match node:
        case ast.Name(name, ast.Load()) | ast.AugAssign(ast.Name(name)):
            step.reads.add(name)
        case ast.Name(name):
            step.binds.add(name)
        case ast.alias(name, asname):
            step.binds.add(asname or name.partition(".")[0])
        case ast.Subscript(owner, ctx=ast.Store()) | ast.Attribute(owner, ctx=ast.Store()):
            step.writes |= _root(owner)
        case ast.Call(ast.Attribute(attr="run_line_magic" | "run_cell_magic"), [magic, *_, text]):
            if getattr(magic, "value", None) in RUN_THEIR_TEXT:
                _scan(_parsed(text), step, when_called)
            elif getattr(magic, "value", None) in BIND_ANYTHING:
                step.binds.add(ANYTHING)
        case ast.Call(ast.Name("exec"), [text, *_]):
            _scan(_parsed(text), step, when_called)
        case ast.Call(ast.Name("globals")):
            step.binds.add(ANYTHING)
        case ast.Call(function, inputs) if idle and not _only_shows(function):
            owners = (part for part in inputs if not isinstance(part, ast.Call))
            step.writes.update(*map(_root, [getattr(function, "value", None), *owners]))
    idle = isinstance(node, ast.Expr) or (idle and not isinstance(node, ast.Call))
    inner = Step() if isinstance(node, Scope | Comprehension) else step
    for child in ast.iter_child_nodes(node):
        _scan(child, inner, when_called, idle)
    if inner is not step:
        shared = {name for n in ast.walk(node) if isinstance(n, ast.Global) for name in n.names}
        local = inner.binds - shared
        if isinstance(arguments := getattr(node, "args", None), ast.arguments):
            local |= {n.arg for n in ast.walk(arguments) if isinstance(n, ast.arg)}
            _scan(arguments, step, when_called)  # `def f(gini=gini)` reads the global one
        step.reads |= inner.reads - local
        when_called |= (inner.writes | inner.binds) - local
        step.binds |= {node.name} if hasattr(node, "name") else set()
        step.defines |= isinstance(node, Scope)


def _only_shows(function: ast.expr) -> bool:
    return bool(ONLY_SHOWS.search(getattr(function, "attr", None) or getattr(function, "id", "")))


def _parsed(text: ast.expr) -> ast.AST:
    """Parse the code in a string. If that is impossible, assume that it may bind any name."""
    with suppress(SyntaxError, ValueError):
        if isinstance(text, ast.Constant) and isinstance(text.value, str):
            return ast.parse(TransformerManager().transform_cell(text.value))
    return ast.alias(ANYTHING)


def _root(node: ast.expr | None) -> set[str]:
    """Return the variable at the start of an expression: `table` in `table.loc[0].copy().x`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return {node.id} if isinstance(node, ast.Name) else set()
