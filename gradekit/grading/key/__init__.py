"""The answer key: run the solution notebook, and derive the student's copy from it."""
