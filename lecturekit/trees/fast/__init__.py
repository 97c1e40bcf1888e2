"""Grow trees quickly. Optional reading: `trees/textbook.py` grows the same trees.

Start with `grow.py`. `level.py` explains the layout of the arrays, and its terms "line" and "cut".
"""
