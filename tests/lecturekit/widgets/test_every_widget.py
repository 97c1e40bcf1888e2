"""nbval cannot see a callback that never fires, so every control is moved here."""

import base64

import pytest

from lecturekit import widgets
from tests.lecturekit.widgets.controls import NAMES, ends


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
