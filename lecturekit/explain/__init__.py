"""Four ways to explain a model's prediction: ICE curves, counterfactuals, LIME and Shapley values.

Read `textbook.py` first. Every result keeps its `queries`, the rows at which the model was
evaluated.
"""

from lecturekit.explain.counterfactuals import counterfactual
from lecturekit.explain.curves import ice
from lecturekit.explain.lime import Lime
from lecturekit.explain.shapley import Shapley

__all__ = ["Lime", "Shapley", "counterfactual", "ice"]
