"""What a mapping needs in order to work on a record that is still arriving."""

from collections.abc import Iterable
from typing import Protocol

from entcli.records.batch import Batch


class Follower(Protocol):
    """Applies a mapping to one record of live data, part by part as it arrives.

    Taken together, its results must equal those of the mapping on the whole record.
    """

    @property
    def needs(self) -> int:
        """The smallest number of values that can give a result."""

    def extend(self, part: Batch) -> Iterable[Batch]:
        """Take the next part of the record, and give the results that it completes."""

    def finish(self) -> Iterable[Batch]:
        """Give the results that were waiting for the end of the record."""
