"""The one error that the commands report without a traceback."""


class SheetError(Exception):
    """A fault in a sheet or its files, with a message for the person who can correct it."""
