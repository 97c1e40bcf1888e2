"""A copy of the course on disk: find its notebooks, copy it, open it and present it."""
