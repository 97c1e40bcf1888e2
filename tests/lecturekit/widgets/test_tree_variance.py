"""The picture of the resampling widget shows where the predictions changed."""

from io import BytesIO

import matplotlib.pyplot as plt
import numpy as np

from lecturekit import widgets


def pink_pixels(widget):
    """Count the pixels with clearly less green than both red and blue."""
    red, green, blue = plt.imread(BytesIO(widget.image.value))[..., :3].T
    return np.sum((red - green > 0.1) & (blue - green > 0.05))


def test_changed_predictions_are_pink_from_the_start_and_go_with_their_cause():
    widget = widgets.resampling_explorer()
    assert pink_pixels(widget) > 1000
    widget.controls["percent"].value = 0
    assert pink_pixels(widget) == 0
