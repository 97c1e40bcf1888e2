"""Call a function that lives in another worker. Only plain data travels between the two.

A stand-in replaces an earlier answer that is wrong, and a worker that holds the solution computes
its results. A function among the arguments stays where it is, and is called back by number.
"""

import builtins
import json
from collections.abc import Callable, Iterator, KeysView, ValuesView
from typing import Any

import pandas as pd

from lecturekit.sheets.attempts import Namespace
from lecturekit.sheets.values import decode, encode

HANDLE = "<function number>"
REMEMBERED = 10_000  # results, since a search asks for the same impurity again and again


class Remote:
    def __init__(self, namespace: Namespace, ask: Callable[[dict[str, Any]], Any]) -> None:
        self._namespace, self._ask = namespace, ask
        self._lent: list[Callable[..., Any]] = []
        self._known: dict[str, Any] = {}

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
            if isinstance(item, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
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


def _mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """Apply `change` to a value, and to everything inside its lists, tuples and dicts."""
    value = change(value)
    if isinstance(value, dict):
        return {key: _mapped(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [_mapped(item, change) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return value
