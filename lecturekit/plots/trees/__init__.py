"""A tree as a diagram, with or without its data, and the curves of the tree lectures."""
