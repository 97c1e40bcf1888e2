"""`lecturekit term`: a row for each student, over many grading folders."""
