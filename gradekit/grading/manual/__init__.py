"""Marks by hand: written answers, the log of marks, and the page of `lecturekit mark`."""
