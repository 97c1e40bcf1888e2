"""Run an answer without changing the state of the notebook that holds it."""

import dis
import gc
import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from copy import deepcopy
from functools import lru_cache
from itertools import tee
from types import CodeType, FunctionType, GeneratorType, ModuleType
from typing import Any

import numpy as np

Namespace = dict[str, Any]  # a notebook's global variables
READ_ONCE = GeneratorType, type(tee("")[0])  # these cannot be copied, and reading uses them up


@contextmanager
def preserved(namespace: Namespace, answer: str, *more: object) -> Iterator[None]:
    """Give the `answer` copies of the variables that it uses, and put the originals back after.

    `more` are further things that will run, such as an author's generators of cases. The global
    random generators of Python and NumPy are put back too.
    """
    copies: Namespace = {}
    if isinstance(namespace.get(answer), READ_ONCE):
        namespace[answer], copies[answer] = tee(namespace[answer])
    names, functions = _reachable(namespace, answer, more)
    memo: dict[int, Any] = {}  # shared, so that two names for one list still name one list
    with ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state(legacy=False))
        undo.callback(_restore, namespace, dict(namespace))
        namespace.update({name: _copy(namespace[name], memo) for name in names} | copies)
        for owner, attribute in _held_by(functions):
            with suppress(ValueError):  # a closure's variable that is not set yet
                original = getattr(owner, attribute)
                undo.callback(setattr, owner, attribute, original)
                setattr(owner, attribute, _copy(original, memo))
        yield


@lru_cache(maxsize=1000)
def globals_read(code: CodeType) -> frozenset[str]:
    """Return the global names that a function reads, those of its inner functions included."""
    loads = ("LOAD_GLOBAL", "LOAD_NAME")
    own = frozenset(step.argval for step in dis.get_instructions(code) if step.opname in loads)
    return own.union(*(globals_read(one) for one in code.co_consts if isinstance(one, CodeType)))


def _reachable(
    namespace: Namespace, answer: str, more: tuple[object, ...]
) -> tuple[set[str], list[FunctionType]]:
    """Find the notebook's variables and functions that the answer can reach when it runs."""
    names, functions = {answer} & namespace.keys(), []
    waiting, seen = [namespace.get(answer), *more], {id(namespace)}
    while waiting:
        thing = waiting.pop()
        if id(thing) in seen or _is_shared(thing):
            continue
        seen.add(id(thing))
        if isinstance(thing, FunctionType):
            if thing.__globals__ is namespace:
                read = globals_read(thing.__code__) & namespace.keys()
                names |= read
                functions.append(thing)
                waiting += [namespace[name] for name in read]
                waiting += [thing.__defaults__, thing.__kwdefaults__, thing.__closure__]
        elif not isinstance(thing, type) or thing.__module__ == namespace.get("__name__"):
            waiting += filter(gc.is_tracked, gc.get_referents(thing))
    return names, functions


def _held_by(functions: list[FunctionType]) -> Iterator[tuple[object, str]]:
    """Yield the places outside the namespace in which these functions keep data."""
    for function in functions:
        yield function, "__defaults__"
        yield function, "__kwdefaults__"
        for cell in function.__closure__ or ():
            yield cell, "cell_contents"


def _is_shared(thing: object) -> bool:
    """Modules, figures and the IPython shell are too large to copy, and hold no answer's data."""
    library = type(getattr(thing, "__self__", thing) if callable(thing) else thing).__module__
    return isinstance(thing, ModuleType) or library.startswith(("matplotlib", "IPython", "ipyk"))


def _copy(thing: Any, memo: dict[int, Any]) -> Any:
    """Return a deep copy, or the thing itself if it cannot be copied, like an open file."""
    if _is_shared(thing):
        return thing
    known = len(memo)
    try:
        return deepcopy(thing, memo)
    except Exception:
        for half_made in [*memo][known:]:
            del memo[half_made]
        return thing


def _restore(namespace: Namespace, before: Namespace) -> None:
    for name in namespace.keys() - before.keys():
        del namespace[name]
    namespace.update(before)
