"""Grade a class's notebooks, on any topic. docs/developing.md follows one through this folder."""
