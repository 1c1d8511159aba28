"""The options that say how to read a file."""

from ogive.options import Options


class FileOptions(Options):
    delimiter: str | None = None
    """The character between the cells of a text file."""
