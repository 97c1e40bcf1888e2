"""What all widgets are built from: a figure that redraws, its controls, its rows and its model."""

from lecturekit.widgets.core.controls import move, slider, slider_over
from lecturekit.widgets.core.data import Data, Rows, require_classes
from lecturekit.widgets.core.live_figure import LiveFigure
from lecturekit.widgets.core.models import MODELS, as_shown, black_box, last_class
from lecturekit.widgets.core.own_tables import takes_table
from lecturekit.widgets.core.scene import Scene, panels
