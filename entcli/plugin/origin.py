"""Where the records of a mapping came from."""

from pathlib import Path
from typing import Any, NamedTuple, Self

from entcli.formats.input import Input
from entcli.plugin.in_memory import InMemory


class Origin(NamedTuple):
    """A mapping that has a parameter of this type is given one, to find more in the same input.

    Attributes:
        path: The file, or None if the records came by a pipe, from a simulation or from Python.
        data: The object from Python that a source made them of, or None.
    """

    path: Path | None = None
    data: Any = None

    @classmethod
    def from_input(cls, file: Input) -> Self:
        return cls(file.path, file.data if isinstance(file, InMemory) else None)


NO_ORIGIN = Origin()
