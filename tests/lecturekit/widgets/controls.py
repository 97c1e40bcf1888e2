"""What the tests of all widgets share."""

from lecturekit import widgets

NAMES = [name for name in widgets.__all__ if name != "show_source"]


def ends(control):
    if hasattr(control, "options"):
        values = [item[1] if isinstance(item, tuple) else item for item in control.options]
        return [values[0], values[-1]] if hasattr(control, "readout") else values
    return [False, True] if isinstance(control.value, bool) else [control.min, control.max]
