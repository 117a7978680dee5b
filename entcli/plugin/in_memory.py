"""An object from Python, as the input of a source."""

import io
from typing import Any

from entcli.formats.input import Input


class InMemory(Input):
    """What a source gets in place of a file when its `accepts` has accepted a Python object.

    It has no path, and its bytes mean nothing.

    Attributes:
        data: The object. It belongs to the caller, and must not be changed.
        axis: The `axis=` of the call, which says along which axis time runs, or None.
    """

    def __init__(self, data: Any, axis: int | None = None) -> None:
        # An input may not be empty.
        super().__init__(io.BytesIO(b"\n"), "data")
        self.data, self.axis = data, axis
