"""Show the package's real code in a notebook."""

import inspect
import textwrap
from typing import Any

from IPython.display import Markdown


def show_source(*objects: Any, docstring: bool = True) -> Markdown:
    """Show the source of functions or classes. `docstring=False` leaves their docstrings out."""
    code = "\n\n".join(_source(thing, docstring) for thing in objects)
    return Markdown(f"```python\n{code}```")


def _source(thing: Any, docstring: bool) -> str:
    code = textwrap.dedent(inspect.getsource(thing))
    if docstring or not thing.__doc__:
        return code
    before, _, after = code.split('"""', 2)
    return before.rstrip() + after
