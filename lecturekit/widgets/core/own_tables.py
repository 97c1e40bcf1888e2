"""Let a widget take any table in place of the lecture's, with a choice of axes."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as w
import numpy as np
import pandas as pd

from lecturekit.tables.columns import Table
from lecturekit.widgets.core.data import Data, Source, Target, listed
from lecturekit.widgets.core.live_figure import LiveFigure
from lecturekit.widgets.core.scene import Scene


class TableFigure(LiveFigure):
    """A widget with one feature for each of the `roles`. Choosing another rebuilds its scene."""

    def __init__(
        self,
        build: Callable[[Data], Scene],
        source: Source,
        roles: Sequence[str],
        start: Sequence[str],
    ) -> None:
        unusable = [name for j, name in enumerate(source.names) if j not in source.usable]
        left_out = f"Left out, as text, dates or constants: {listed(unusable)}." if unusable else ""
        if len(source.usable) < len(roles):
            raise ValueError(
                f"This widget needs {len(roles)} of X's columns to be numbers that vary, and finds "
                f"{len(source.usable)}. {left_out}".strip()
            )
        if unusable and roles:
            source.notes.append(left_out)
        self._build, self._source = build, source
        first = sorted(source.usable, key=lambda j: source.names[j] not in start)
        self._chosen = dict(zip(roles, first, strict=False))
        self._assemble()
        if source.own and len(source.usable) > len(roles):
            options = [(source.names[j], j) for j in source.usable]
            for role, j in self._chosen.items():
                self.menus[role] = w.Dropdown(options=options, value=j, description=role)
                self.menus[role].observe(self._choose, "value")
        self._stage(self._chosen, {})

    @property
    def table(self) -> pd.DataFrame:
        """The rows in the picture, with their target as the last column."""
        return self._data.table()

    def _stage(self, chosen: dict[str, int], old: dict[str, w.ValueWidget]) -> None:
        data = Data(self._source, list(chosen.values()))
        scene = self._build(data)
        for name, control in scene.controls.items():
            if name in old and _scale(old[name]) == _scale(control):
                control.value = old[name].value
        self._show(scene, " ".join(data.notes))
        self._data, self._chosen = data, chosen
        for control in old.values():
            control.close()

    def _choose(self, change: Any) -> None:
        """Apply a choice of feature. Swap it if the other axis has it, and undo it if it fails."""
        if self._holding:
            return
        swap = {change.old: change.new, change.new: change.old}
        chosen = {role: swap.get(j, j) for role, j in self._chosen.items()}
        with self.painting_once():
            try:
                self._stage(chosen, self._scene.controls)
            except ValueError as error:
                self._note = " ".join([str(error), *self._data.notes])
            for role, menu in self.menus.items():
                menu.value = self._chosen[role]


def _scale(control: w.ValueWidget) -> list[Any]:
    return [getattr(control, name, None) for name in ("description", "min", "max", "options")]


def takes_table(
    lectures: Callable[[], tuple[Table, Any]],
    target: Target = "classes",
    roles: Sequence[str] = ("across", "up"),
    rows: tuple[int, int] = (4, 1000),
    start: Sequence[str] = (),
) -> Callable[[Callable[..., Scene]], Callable[..., TableFigure]]:
    """Turn `build(data, ...)` into `explorer(X=None, y=None, ...)`, by default on `lectures()`.

    `target` is what y must hold. The `roles` go to the features named in `start`, or else to the
    first ones. `rows` is as in `Source`.
    """

    def decorate(build: Callable[..., Scene]) -> Callable[..., TableFigure]:
        def explorer(X: Table = None, y: Any = None, *more: Any, **named: Any) -> TableFigure:
            if X is None and y is not None:
                raise ValueError("y was given without its table X.")
            usual = lectures()
            own = X is not None and not (_same(X, usual[0]) and (y is None or _same(y, usual[1])))
            source = Source(*((X, y) if own else usual), target, rows, own)
            return TableFigure(lambda data: build(data, *more, **named), source, roles, start)

        parameters = [*inspect.signature(explorer).parameters.values()][:2]
        parameters += [*inspect.signature(build).parameters.values()][1:]
        explorer.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        for name in ("__name__", "__qualname__", "__module__", "__doc__"):
            setattr(explorer, name, getattr(build, name))
        return explorer

    return decorate


def _same(given: Any, usual: Any) -> bool:
    if type(given) is not type(usual):
        return False
    return np.array_equal(given, usual) if isinstance(usual, np.ndarray) else usual.equals(given)
