"""From submissions to grades. Start with `grade_submission` in grade_class.py."""
