"""Where the records of a mapping came from."""

from pathlib import Path
from typing import NamedTuple


class Origin(NamedTuple):
    """A mapping that has a parameter of this type is given one, to find more in the same file.

    `path` is None if the records came by a pipe, from a simulation or from Python.
    """

    path: Path | None = None


NO_ORIGIN = Origin()
