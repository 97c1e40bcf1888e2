"""Rosters and gradebooks, with a file for each learning platform."""
