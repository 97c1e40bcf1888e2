"""Call a function that lives in another worker. Only plain data travels between the two.

A stand-in replaces an earlier answer that is wrong, and a worker that holds the solution computes
its results. A function among the arguments stays where it is, and is called back by number.
"""

import builtins
import json
from collections.abc import Callable, Iterator, KeysView, ValuesView
from contextlib import suppress
from dataclasses import is_dataclass
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.sheets.attempts import Namespace
from lecturekit.sheets.inputs import decode, encode

HANDLE = "<function number>"
REMEMBERED = 10_000  # results, since a search asks for the same impurity again and again


class Remote:
    def __init__(
        self, namespace: Namespace, ask: Callable[[dict[str, Any]], Any], folder: Path
    ) -> None:
        self._namespace, self._ask, self._folder = namespace, ask, folder
        self._lent: list[Callable[..., Any]] = []
        self._known: dict[str, Any] = {}
        self._installed: dict[str, Callable[..., Any]] = {}

    def install(self, samples: dict[str, Any]) -> None:
        """Replace these functions, in the student's own modules too.

        Given sample arguments, a stand-in answers in the form that the student's function has.
        """
        for name, sample in samples.items():
            own = self._namespace.get(name, ...)
            if own is self._installed.get(name) or not (own is ... or callable(own)):
                continue
            stand_in = self.stand_in(name)
            if sample is not None and callable(own):
                stand_in = _like(own, sample, stand_in)
            self._namespace[name] = self._installed[name] = stand_in
            file = own.__code__.co_filename if isinstance(own, FunctionType) else "<none>"
            if Path(file).is_file() and Path(file).resolve().is_relative_to(self._folder):
                own.__globals__[name] = stand_in

    def stand_in(self, target: str | int) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            request = {"do": "apply", "target": target, "inputs": self._pack((args, kwargs))}
            key = json.dumps(request)
            reply = self._known.get(key) or self._ask(request)
            if isinstance(target, str) and len(key) < 1000 and len(self._known) < REMEMBERED:
                self._known[key] = reply
            if "error" in reply:
                kind = getattr(builtins, reply["error"], RuntimeError)
                raise kind(f"the correct `{target}` cannot work with these arguments")
            return self._unpack(reply["value"])

        return call

    def apply(self, target: str | int, inputs: Any) -> dict[str, Any]:
        """Answer a stand-in. Of an exception only the type is told: its text may quote code."""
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


def _like(own: Callable[..., Any], sample: Any, stand_in: Callable[..., Any]) -> Callable[..., Any]:
    forms: list[Any] = []

    def call(*args: Any, **kwargs: Any) -> Any:
        if not forms:
            forms.append(None)  # meanwhile, since `own` may call itself through the stand-in
            with suppress(Exception):
                forms[0] = own(*decode(sample))
        return _in_form_of(forms[0], stand_in(*args, **kwargs))

    return call


def _in_form_of(form: Any, value: Any) -> Any:
    """Lists, arrays and named tuples count alike, but later code relies on the student's kind."""
    if isinstance(form, dict) and isinstance(value, dict):  # a subtree has the whole tree's form
        forms = {k: form | part if isinstance(part, dict) else part for k, part in form.items()}
        return {key: _in_form_of(forms.get(key), item) for key, item in value.items()}
    if not isinstance(value, list | tuple | np.ndarray):
        return value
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
