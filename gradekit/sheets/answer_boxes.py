"""The text that marks the place for a written answer in a student's copy."""

BOX = "<!-- Your answer to {name} goes below this line. -->"
PLACEHOLDER = "*Click this cell once and press Enter. Then replace this line with your answer.*"
FIRST_PLACEHOLDER = "*Double-click here, and write your answer.*"  # stored sheets have this one


def as_first_worded(text: str) -> str:
    """Return `text` with the first placeholder, so that its wording changes no sheet's version."""
    return text.replace(PLACEHOLDER, FIRST_PLACEHOLDER)
