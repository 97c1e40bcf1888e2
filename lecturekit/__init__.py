"""Decision trees and trust in explanations, in NumPy that is meant to be read.

`__init__.pyi` lists the public names. Each is imported when it is first used, so that a command
which needs no scikit-learn does not wait for it.
"""

from lazy_loader import attach_stub

__getattr__, __dir__, _names = attach_stub(__name__, __file__)
_modules = {"datasets", "distances", "explain", "impurity", "tables", "trees", "trust"}
__all__ = [name for name in _names if name not in _modules]
