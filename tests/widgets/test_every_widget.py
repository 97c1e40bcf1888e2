"""nbval cannot see a callback that never fires, so every control is moved here."""

import base64

import pytest

from lecturekit import widgets

NAMES = [name for name in widgets.__all__ if name != "show_source"]


def ends(control):
    if hasattr(control, "options"):
        values = [item[1] if isinstance(item, tuple) else item for item in control.options]
        return [values[0], values[-1]] if hasattr(control, "readout") else values
    return [False, True] if isinstance(control.value, bool) else [control.min, control.max]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.slow
def test_every_control_changes_the_picture(name):
    widget = getattr(widgets, name)()
    first = bytes(widget.image.value)
    still = widget._repr_mimebundle_()
    assert base64.b64decode(still["image/png"]) == first
    assert any(character.isdigit() for character in still["text/plain"])
    for label, control in widget.controls.items():
        start, pictures = control.value, []
        for value in ends(control):
            control.value = value
            pictures.append(bytes(widget.image.value))
        assert len(set(pictures)) == len(pictures), f"{label} leaves the picture as it was"
        control.value = start
        assert bytes(widget.image.value) == first, f"{label} leaves a trace behind"


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("end", [0, -1])
@pytest.mark.slow
def test_all_controls_at_one_end(name, end):
    widget = getattr(widgets, name)()
    for control in widget.controls.values():
        control.value = ends(control)[end]
    assert "nan" not in widget.summary.lower().split()
