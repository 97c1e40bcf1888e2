"""Call a function that lives in another worker. Only plain data travels between the two.

A stand-in replaces an earlier answer that is wrong, and a worker that holds the solution computes
its results. A function among the arguments stays where it is, and is called back by number.
"""

import builtins
import inspect
import json
import threading
from collections.abc import Callable, Iterator, KeysView, ValuesView
from contextlib import suppress
from dataclasses import is_dataclass
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd

from gradekit.sheets.call_answer import STAND_IN
from gradekit.sheets.inputs import decode, encode
from gradekit.sheets.notebook_state import Namespace

HANDLE = "<function number>"
REMEMBERED = 10_000  # results, since a search asks for the same impurity again and again


class StandIns:
    """Makes stand-ins that call the other worker, and answers that worker's calls."""

    def __init__(
        self, namespace: Namespace, ask: Callable[[dict[str, Any]], Any], folder: Path
    ) -> None:
        self._namespace, self._ask, self._folder = namespace, ask, folder
        self._lent: list[Callable[..., Any]] = []
        self._known: dict[str, Any] = {}
        self._one_at_a_time = threading.RLock()
        self._installed: dict[str, Callable[..., Any]] = {}

    def install(self, samples: dict[str, Any]) -> None:
        """Make the student's functions call stand-ins, even through another name for them.

        If a function has sample arguments, its stand-in returns the same types as the student's
        function does for those arguments.
        """
        for name, sample in samples.items():
            own = self._namespace.get(name, ...)
            if own is self._installed.get(name) or not (own is ... or callable(own)):
                continue
            stand_in, is_own = self.stand_in(name), self._is_the_students(own)
            original = _copy(own) if is_own else own
            if sample is not None and callable(own):
                stand_in = _like(original, sample, stand_in)
            if is_own:
                _redirect(own, original, stand_in)
            self._namespace[name] = self._installed[name] = own if is_own else stand_in

    def _is_the_students(self, function: Any) -> bool:
        if not isinstance(function, FunctionType) or function.__code__.co_filename == STAND_IN:
            return False
        file = Path(function.__code__.co_filename)
        in_a_module = file.is_file() and file.resolve().is_relative_to(self._folder)
        return in_a_module or function.__globals__ is self._namespace

    def stand_in(self, target: str | int) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            request = {"do": "apply", "target": target, "inputs": self._pack((args, kwargs))}
            key = json.dumps(request)
            with self._one_at_a_time:
                reply = self._known.get(key) or self._ask(request)
            if isinstance(target, str) and len(key) < 1000 and len(self._known) < REMEMBERED:
                self._known[key] = reply
            if "error" in reply:
                kind = getattr(builtins, reply["error"], RuntimeError)
                raise kind(f"the correct `{target}` cannot work with these arguments")
            return self._unpack(reply["value"])

        return call

    def apply(self, target: str | int, inputs: Any) -> dict[str, Any]:
        """Answer a stand-in's call. Report only an exception's type, as its text may quote code."""
        try:
            function = self._namespace[target] if isinstance(target, str) else self._lent[target]
            args, kwargs = self._unpack(inputs)
            return {"value": self._pack(function(*args, **kwargs))}
        except Exception as error:
            return {"error": type(error).__name__}

    def _pack(self, value: Any) -> Any:
        def simple(item: Any) -> Any:
            if callable(item):
                self._lent.append(item)
                return {HANDLE: len(self._lent) - 1}
            if isinstance(item, pd.api.extensions.ExtensionArray):
                return item.to_numpy()
            return (
                list(item) if isinstance(item, range | KeysView | ValuesView | Iterator) else item
            )

        return encode(_mapped(value, simple))

    def _unpack(self, data: Any) -> Any:
        def live(item: Any) -> Any:
            is_handle = isinstance(item, dict) and HANDLE in item
            return self.stand_in(int(item[HANDLE])) if is_handle else item

        return _mapped(decode(data), live)


def _copy(function: FunctionType) -> FunctionType:
    parts = function.__defaults__, function.__closure__
    copy = FunctionType(function.__code__, function.__globals__, function.__name__, *parts)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def _redirect(own: FunctionType, original: FunctionType, stand_in: Callable[..., Any]) -> None:
    """Give `own` code that calls the stand-in. Its parameters' names still work."""
    signature = inspect.signature(original)

    def by_position(*args: Any, **kwargs: Any) -> Any:
        with suppress(TypeError):
            bound = signature.bind(*args, **kwargs)
            args, kwargs = bound.args, bound.kwargs
        return stand_in(*args, **kwargs)

    def forward(*args: Any, _to: Any, **kwargs: Any) -> Any:
        return _to(*args, **kwargs)

    own.__code__ = forward.__code__.replace(
        co_filename=STAND_IN, co_freevars=own.__code__.co_freevars
    )
    own.__defaults__, own.__kwdefaults__ = None, {"_to": by_position}


def _like(own: Callable[..., Any], sample: Any, stand_in: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a stand-in, so that it returns the types that `own` returns for `sample`."""
    forms: list[Any] = []

    def call(*args: Any, **kwargs: Any) -> Any:
        if not forms:
            forms.append(None)  # meanwhile, since `own` may call itself through the stand-in
            with suppress(Exception):
                forms[0] = own(*decode(sample))
        return _in_form_of(forms[0], stand_in(*args, **kwargs))

    return call


def _in_form_of(form: Any, value: Any) -> Any:
    """Convert `value` to the container types of `form`, on which later code may rely."""
    if isinstance(form, dict) and isinstance(value, dict):  # a subtree has the whole tree's form
        forms = {k: form | part if isinstance(part, dict) else part for k, part in form.items()}
        return {key: _in_form_of(forms.get(key), item) for key, item in value.items()}
    if not isinstance(value, list | tuple | np.ndarray):
        return np.array(value)[()] if isinstance(form, np.generic) else value
    with suppress(TypeError, ValueError, IndexError):
        if isinstance(form, np.ndarray | pd.Series):
            return np.array(value) if isinstance(form, np.ndarray) else pd.Series(value)
        if hasattr(form, "_fields") or is_dataclass(form):
            return type(form)(*value)
        if isinstance(form, list | tuple):
            return type(form)(_in_form_of(form[i % len(form)], v) for i, v in enumerate(value))
    return value


def _mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """Apply `change` to a value, and to everything inside its lists, tuples and dicts."""
    value = change(value)
    if isinstance(value, dict):
        return {key: _mapped(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [_mapped(item, change) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return value
