"""The parts of the fast grower, `trees/grow.py`. Optional reading: see `trees/textbook.py`."""
