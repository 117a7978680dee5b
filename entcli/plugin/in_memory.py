"""An object from Python, as the input of a source."""

import io
from typing import Any

from entcli.formats.input import Input


class InMemory(Input):
    """What a source gets in place of a file, if its `accepts` has said yes to an object.

    It has no bytes and no path.

    Attributes:
        data: The object. It is the caller's, and must not be changed.
        axis: The `axis=` of the call, which says along which axis time runs, or None.
    """

    def __init__(self, data: Any, axis: int | None = None) -> None:
        self.data, self.axis = data, axis
        self.name, self.literal, self.path = "data", False, None
        self.head = self._unread = self._content = b""
        self._stream = io.BytesIO()
