"""Every way to change one operator, comparison, constant, condition or call in some source."""

import ast
from copy import deepcopy

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add, ast.Div],
    ast.Div: [ast.FloorDiv, ast.Mult],
    ast.FloorDiv: [ast.Div],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
COMPARISONS = [
    [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq],
    [ast.In, ast.NotIn],
    [ast.Is, ast.IsNot],
]
CALLS = {
    "min": ["max"],
    "max": ["min", "mean", "sum"],
    "argmin": ["argmax", "min"],
    "argmax": ["argmin", "max"],
    "any": ["all"],
    "all": ["any"],
    "mean": ["sum", "median", "max"],
    "sum": ["mean", "max"],
    "std": ["var"],
    "log": ["log2"],
    "log2": ["log"],
    "round": ["floor", "ceil", "trunc"],
    "unique": ["sort"],
    "argsort": ["sort"],
    "square": ["abs"],
    "zeros": ["ones"],
    "ones": ["zeros"],
    "repeat": ["tile"],
    "vstack": ["hstack"],
}
DROPPED_CALLS = {"abs", "sqrt", "square", "exp", "log", "round", "sort", "unique", "set", "clip"}
VALUES = {
    "np.inf": ["1000", "1", "0", "-np.inf"],
    "-np.inf": ["-1000", "0"],
    "np.nan": ["0.0", "1.0", "np.inf"],
    "None": ["0"],
    "True": ["False"],
    "False": ["True"],
    "'left'": ["'right'"],
    "'right'": ["'left'"],
}


def mutants(source):
    """Pairs of the changed line and the whole changed source."""
    original = ast.unparse(ast.parse(source))
    tree, found = ast.parse(original), {}
    for node in ast.walk(tree):
        for other in variants(node):
            # The memo makes the copy hold `other` in the place of `node`.
            changed = ast.unparse(ast.fix_missing_locations(deepcopy(tree, {id(node): other})))
            for old, new in zip(original.splitlines(), changed.splitlines(), strict=True):
                if old != new:
                    found[changed] = new.strip()
    return [(line, changed) for changed, line in found.items()]


def variants(node):
    """What may stand in the place of this node."""
    if isinstance(node, ast.expr):
        yield from map(expression, VALUES.get(ast.unparse(node), []))
    match node:
        case ast.Constant(value=value) if type(value) is int:
            yield from (expression(value + step) for step in (-1, 1, -value))
        case ast.Constant(value=float(value)):
            yield from (expression(round(value + step, 9)) for step in (-0.01, 0.01, -value))
        case ast.BinOp(left=left, op=op, right=right):
            yield from (but(node, op=other()) for other in OPERATORS[type(op)])
            yield from (left, right)
            if isinstance(op, ast.Sub | ast.Div):
                yield but(node, left=right, right=left)
        case ast.BoolOp(op=op, values=values):
            yield from (but(node, op=other()) for other in OPERATORS[type(op)])
            yield from values
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.AugAssign(target=target, op=op, value=value):
            yield from (but(node, op=other()) for other in OPERATORS[type(op)])
            yield ast.Assign([target], value)
        case ast.Compare():
            yield from comparisons(node)
        case ast.Call():
            yield from calls(node)
        case ast.Slice():
            yield from (but(node, lower=None), but(node, upper=None))
        case ast.If() | ast.IfExp():
            yield from (but(node, test=expression(fixed)) for fixed in (True, False))
        case ast.While(test=test, body=body):
            yield ast.If(test, body, [])
        case ast.Continue():
            yield from (ast.Break(), ast.Pass())


def comparisons(node):
    for i, op in enumerate(node.ops):
        [family] = (family for family in COMPARISONS if type(op) in family)
        for other in family:
            yield but(node, ops=[*node.ops[:i], other(), *node.ops[i + 1 :]])
    text = ast.unparse(node)
    if text.endswith(" is None"):
        yield ast.UnaryOp(ast.Not(), node.left)
    if text.endswith(" > 0"):  # a small number taken for zero
        yield expression(f"{text}.001")
    if text.startswith("0 < "):
        yield expression(f"0.001{text[1:]}")


def calls(node):
    owner, dot, name = ast.unparse(node.func).rpartition(".")
    for other in CALLS.get(name, []):
        yield but(node, func=expression(owner + dot + other))
    if name in DROPPED_CALLS:
        yield node.args[0] if node.args else node.func.value
    for keyword in node.keywords:
        yield but(node, keywords=[other for other in node.keywords if other is not keyword])


def but(node, **changes):
    return type(node)(**dict(ast.iter_fields(node)) | changes)


def expression(text):
    return ast.parse(str(text), mode="eval").body
