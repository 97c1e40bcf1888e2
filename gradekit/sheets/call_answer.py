"""Call or read an answer once, and record what happened as plain data."""

import io
import linecache
import pkgutil
import re
import sqlite3
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, replace
from functools import cache
from traceback import walk_stack, walk_tb
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, Literal

import numpy as np
from IPython.core.error import UsageError

from gradekit.sheets.inputs import Function, decode, encode
from gradekit.sheets.notebook_state import Namespace
from gradekit.sheets.plain_values import NotData, plain
from gradekit.sheets.suspicious_code import suspect
from gradekit.sheets.time_limits import OutOfTime, time_limit

SECONDS = 5.0  # for one call
FOREIGN = OSError, ImportError, MemoryError, EOFError, UsageError, sqlite3.OperationalError
STAND_IN = "<stand-in>"  # the file name of code that the grader puts into a student's function


@dataclass(frozen=True)
class Outcome:
    """`value` is the answer, the exception's type, the borrowed name or the limit that was hit."""

    kind: Literal["value", "blank", "error", "borrowed", "limit"]
    value: Any = None
    detail: str = ""  # an exception's message and the student's line
    printed: str = ""
    foreign: bool = False  # its cause may lie in the machine or the probe, not in the answer
    changed: str = ""  # the first argument that the call changed
    # For the diagnosis alone: the names of the arguments, and a remark on a line of the code
    names: tuple[str, ...] = field(default=(), compare=False)
    suspect: str = field(default="", compare=False)
    tried: bool = field(default=True, compare=False)  # False if the case was skipped after a limit


def attempt(
    namespace: Namespace,
    name: str,
    args: list[Any] | None = None,
    forbid: Sequence[str] = (),
    seconds: float | None = SECONDS,
    probe: Callable[..., Any] | None = None,
) -> Outcome:
    """Call the function `name` on the encoded `args`; with no `args`, read the variable.

    If there is a `probe`, call the probe instead, with the answer and the arguments.
    """
    answer = namespace.get(name, ...)
    if answer is ...:
        return Outcome("blank")
    printed, borrowed = _StartOfOutput(), list[str]()
    inputs, watcher = decode(args), _watcher(forbid, borrowed)
    code = answer.__code__ if type(answer) is FunctionType and inputs and not probe else None
    names = code.co_varnames[: code.co_argcount] if code else ()
    named = with_names(inputs or (), names)
    try:
        with redirect_stdout(printed), redirect_stderr(printed), guarded(watcher, seconds):
            with _figures_closed():
                if probe:
                    result = probe(answer, *inputs or ())
                else:
                    result = answer if args is None else answer(*inputs)
            outcome = Outcome("blank") if result is ... else Outcome("value", plain(result))
        changed = (
            key for key, arg in zip(named, args or (), strict=True) if _changed(named[key], arg)
        )
        outcome = replace(outcome, changed=next(changed, ""))
    except NotImplementedError:
        outcome = Outcome("blank")
    except OutOfTime as error:
        outcome = Outcome("limit", f"did not finish in {seconds:g} s", _line(error, namespace))
    except NotData as error:
        outcome = Outcome("error", "TypeError", f"the check cannot read the answer: it is {error}")
    except (Exception, SystemExit) as error:
        own_line = _line(error, namespace)
        lines = str(error)[:300].strip(), _misuse(error, named), own_line
        detail = "\n".join(filter(None, lines))
        foreign = is_foreign(error) or bool(probe and not own_line)
        outcome = Outcome("error", type(error).__name__, detail, foreign=foreign)
    if borrowed:
        return Outcome("borrowed", borrowed[0])
    remark = suspect(answer, named) if code else ""
    return replace(outcome, printed=printed.getvalue().strip(), names=names, suspect=remark)


def with_names(inputs: Sequence[Any], names: Sequence[str]) -> dict[str, Any]:
    return {
        names[k] if k < len(names) else f"argument {k + 1}": one for k, one in enumerate(inputs)
    }


def is_foreign(error: BaseException) -> bool:
    """Return whether the machine may have caused the error, and not the student's code."""
    if type(error) is ImportError and error.name in sys.stdlib_module_names:
        return False
    return isinstance(error, FOREIGN) or isinstance(error.__cause__, FOREIGN)


@contextmanager
def _figures_closed() -> Iterator[None]:
    """Close the figures that an answer opens, so that they do not appear in the notebook."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    before = pyplot.get_fignums() if pyplot else []
    try:
        yield
    finally:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            for number in set(pyplot.get_fignums()).difference(before):
                pyplot.close(number)


def _changed(value: Any, arg: Any) -> bool:
    try:
        after = repr(encode(value))  # format 1 encodes the same input differently
        return after != repr(arg) and after != repr(encode(decode(arg)))
    except (NotData, RecursionError):
        return True


@cache
def defining_names(name: str) -> tuple[str, ...]:
    """Return where a public name is defined: `sklearn.cluster.DBSCAN` in `sklearn.cluster._dbscan`.

    A module stands for the functions and classes in its `__all__` too, wherever they have moved.
    """
    if "." not in name:
        return (f"{name}.",)  # a whole package, which need not be installed
    thing = pkgutil.resolve_name(name)
    if not isinstance(thing, ModuleType):
        return (f"{thing.__module__}.{thing.__qualname__}.",)
    listed = (vars(thing).get(member) for member in getattr(thing, "__all__", ()))
    defined = (one for one in listed if isinstance(one, FunctionType | type))
    return f"{name}.", *(f"{one.__module__}.{one.__qualname__}." for one in defined)


def _watcher(forbid: Sequence[str], borrowed: list[str]) -> Callable[..., None] | None:
    """Return a profile hook that appends each forbidden name to `borrowed` when its code runs."""
    homes = {name: defining_names(name) for name in forbid}
    seen: set[CodeType] = set()

    def watch(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and frame.f_code not in seen:
            seen.add(frame.f_code)
            running = f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}."
            found = [name for name, starts in homes.items() if running.startswith(starts)]
            if found and any(f.f_code.co_name == "_find_and_load" for f, _ in walk_stack(frame)):
                seen.remove(frame.f_code)  # to import a library is not to use it
            else:
                borrowed.extend(found)

    return watch if forbid else None


@contextmanager
def guarded(watcher: Callable[..., None] | None, seconds: float | None) -> Iterator[None]:
    """Hide warnings, install the profile hook, and set a time limit."""
    with time_limit(seconds), warnings.catch_warnings(action="ignore"), ExitStack() as hooks:
        hooks.callback(sys.setprofile, sys.getprofile())
        sys.setprofile(watcher)
        yield


def _misuse(error: BaseException, inputs: dict[str, Any]) -> str:
    """If the error arose inside an input that is a function, describe what it was called with."""
    frames = (frame for frame, _ in walk_tb(error.__traceback__))
    for call in (f.f_locals for f in frames if f.f_code is Function.__call__.__code__):
        for name in (name for name, value in inputs.items() if value is call["self"]):
            given = (
                f"an array of shape {arg.shape}"
                if isinstance(arg, np.ndarray)
                else f"a {type(arg).__name__}"
                for arg in call["args"][:3]
            )
            return f"`{name}` was given {' and '.join(given) or 'nothing'}"[:100]
    return ""


def _line(error: BaseException, namespace: Namespace) -> str:
    """Describe the last line of the notebook's own code that was running."""
    own = [(f, n) for f, n in walk_tb(error.__traceback__) if f.f_globals is namespace]
    own = [(frame, number) for frame, number in own if frame.f_code.co_filename != STAND_IN]
    if not own:
        return ""
    frame, number = own[-1]
    text = linecache.getline(frame.f_code.co_filename, number or 0).strip()[:200]
    name = re.sub(r"\.<locals>(\.<\w+>)+$", "", frame.f_code.co_qualname).rpartition(".")[2]
    return f"in {name}, line {number} of its cell: {text}"


class _StartOfOutput(io.StringIO):
    """Keeps the start of what an answer prints."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, 300 - self.tell())])
        return len(text)
