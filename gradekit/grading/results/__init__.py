"""What grading leaves in its folder: grades, overrides, stored marks and pages."""
