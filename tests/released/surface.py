"""Describe what users can rely on. At a release, add its description to this folder:

python -m tests.released.surface > tests/released/COMMIT.json
"""

import argparse
import ast
import inspect
import json
import pkgutil
from importlib import import_module
from pathlib import Path

import lecturekit
from lecturekit.cli import _parser
from lecturekit.sheets.attempts import attempt, defining_names

ROOT = Path(lecturekit.__file__).parents[1]


def public_names():
    """`module:name` for all that is in an `__all__`, or that a lecture or sheet imports."""
    modules = [m.name for m in pkgutil.walk_packages(lecturekit.__path__, "lecturekit.")]
    names = {
        f"{module}:{name}"
        for module in ["lecturekit", *modules]
        for name in getattr(import_module(module), "__all__", [])
    }
    for path in [*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("solutions/*.ipynb")]:
        cells = json.loads(path.read_bytes())["cells"]
        code = "\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "code")
        modules = {}
        for node in ast.walk(ast.parse(code)):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("lecturekit"):
                names |= {f"{node.module}:{alias.name}" for alias in node.names}
                modules |= {a.name: find(f"{node.module}:{a.name}") for a in node.names}
            elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
                module = modules.get(node.value.id)
                if inspect.ismodule(module):
                    names.add(f"{module.__name__}:{node.attr}")
    return sorted(names)


def find(path):
    """What `from module import name` gives, and then the attributes after any dots."""
    module, _, rest = path.partition(":")
    thing = __import__(module, fromlist=[rest.partition(".")[0]])
    for name in rest.split("."):
        thing = getattr(thing, name)
    return thing


def members(path):
    """A name, and the public methods and properties that lecturekit gives it if it is a class."""
    bases = getattr(find(path), "__mro__", [])
    own = {name for base in bases if "lecturekit" in base.__module__ for name in vars(base)}
    shown = (name for name in sorted(own) if name == "__call__" or not name.startswith("_"))
    return [path, *(f"{path}.{name}" for name in shown)]


def parameters(thing):
    """Each as [name, kind] and its default, if it has one."""
    if not callable(thing):
        return []
    return [
        [p.name, p.kind.name]
        + [getattr(p.default, "__name__", repr(p.default))] * (p.default is not p.empty)
        for p in inspect.signature(thing).parameters.values()
    ]


def commands():
    """For each command, its positional arguments by number and its flags."""
    [choice] = [a for a in _parser()._actions if isinstance(a, argparse._SubParsersAction)]
    found = {}
    for command, parser in choice.choices.items():
        positional = [a for a in parser._actions if not a.option_strings]
        found[command] = {
            label: [action.nargs, getattr(action.type, "__name__", None), action.required]
            for action in parser._actions
            for label in action.option_strings or [str(positional.index(action))]
        }
    return found


def is_caught(path, forbid):
    """Whether an answer that calls the thing at `path` counts as borrowed."""
    thing = find(path)
    needed = [None for p in parameters(thing) if len(p) == 2 and p[1].startswith("POSITIONAL")]
    needed = [[[0], [1]], [0, 1]] if path.endswith(":best_split") else needed  # it checks first
    return attempt({"answer": lambda: thing(*needed)}, "answer", [], [forbid]).kind == "borrowed"


def forbidden(names):
    """For each path that a sheet could forbid, the public functions and classes that it catches."""
    maths = [n for n in names if not any(part in n for part in ("plots", "widgets", "sheets"))]
    calls = [n for n in maths if callable(find(n)) and "datasets" not in n]
    paths = {n.partition(":")[0] for n in calls} | {n.replace(":", ".") for n in calls}
    for file in ROOT.glob("exercises/practice/*.json"):
        stored = json.loads(file.read_bytes())["questions"]
        paths |= {path for question in stored for path in question["forbid"]}
    ours = sorted(path for path in paths if path.startswith("lecturekit."))
    homes = {name: f"{find(name).__module__}.{find(name).__qualname__}." for name in calls}
    return {
        path: [n for n in calls if homes[n].startswith(defining_names(path)) and is_caught(n, path)]
        for path in ours
    }


if __name__ == "__main__":
    names = public_names()
    parts = {
        "names": {member: parameters(find(member)) for name in names for member in members(name)},
        "commands": commands(),
        "forbid": forbidden(names),
    }
    lines = (
        f'"{title}": {{\n' + ",\n".join(json.dumps({k: v})[1:-1] for k, v in part.items()) + "\n}"
        for title, part in parts.items()
    )
    print("{" + ",\n".join(lines) + "}")
