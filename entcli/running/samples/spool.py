"""Records that have to be measured twice, though their source can be read only once."""

import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator

from entcli.running.samples.base import Members

_BYTES_IN_MEMORY = 1 << 28


class Spool:
    """Keeps what passes through it: in memory at first, and then in a temporary file."""

    def __init__(self, records: Iterable[Members]) -> None:
        self._source = iter(records)
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        self._kept = 0
        weakref.finalize(self, self._file.close)

    def __iter__(self) -> Iterator[Members]:
        self._file.seek(0)
        for _ in range(self._kept):
            yield pickle.load(self._file)
        for members in self._source:
            pickle.dump(members._replace(batch=members.batch.trim()), self._file, protocol=5)
            self._kept += 1
            yield members
