"""Automatic marks: run a notebook, score its answers, and flag what a person should see."""
