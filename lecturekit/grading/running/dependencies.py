"""Which statements an answer rests on, judging by the names that each one reads and writes.

This is an estimate. It decides what gets more time and a second try, and what is skipped
once a notebook has wasted too much time.
"""

import ast
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import CodeType
from typing import Protocol


class Step(Protocol):
    reads: list[str]
    writes: list[str]


def behind(names: Iterable[str], steps: Sequence[Step]) -> tuple[set[int], set[str]]:
    """The positions of the steps that lead to `names`, and every name that they read."""
    needed, found = {*names, "*"}, set[int]()  # `from x import *` may bind anything
    while new := {i for i, step in enumerate(steps) if needed.intersection(step.writes)} - found:
        found |= new
        needed.update(name for i in new for name in steps[i].reads)
    return found, needed


def mentioned_in(code: CodeType) -> set[str]:
    inner = (item for item in code.co_consts if isinstance(item, CodeType))
    return set(code.co_names).union(*map(mentioned_in, inner))


def changed_by(
    statement: ast.stmt, functions: Mapping[str, ast.FunctionDef], modules: set[str]
) -> set[str]:
    """The names that a statement binds, and the variables that it may change in place.

    >>> sorted(changed_by(ast.parse("for t in ts: costs.append(f(t))").body[0], {}, set()))
    ['costs', 't']
    """
    bound, changed = set[str](), set[str]()
    for node in _same_scope(statement):
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                bound.add(name)
            case ast.alias(name, asname):
                bound.add(asname or name.partition(".")[0])
            case ast.Subscript(owner, ctx=ast.Store()) | ast.Attribute(owner, ctx=ast.Store()):
                changed |= _root(owner)
            case ast.Expr(ast.Call(ast.Attribute(owner))):
                changed |= _root(owner)
            case ast.Expr(ast.Call(ast.Name(name), args)) if name in functions:
                changed.update(*map(_root, args))  # called for its effect: on these, or on globals
                changed.update(*(changed_by(inner, {}, modules) for inner in functions[name].body))
    return bound | (changed - modules - set(functions))


def _same_scope(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Lambda | ast.comprehension):
        for child in ast.iter_child_nodes(node):
            yield from _same_scope(child)


def _root(node: ast.expr) -> set[str]:
    """`table` in `table.loc[0].x`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()
