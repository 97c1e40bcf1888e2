"""Marking by hand: written answers and the list to review, on a page in the browser."""
