"""Exercise sheets that check themselves, and their grading, on any topic.

- `sheets/`: what a student's notebook calls. `judging.py` decides whether an answer is right.
- `authoring/`: from a solution notebook to a hand-out.
- `grading/`: from submissions to grades. `grade_class.py` lists the steps.
- `course/`: finding, copying and presenting a course's notebooks.

This package never imports the course's own package, which introduces itself in `installed.py`.
"""
