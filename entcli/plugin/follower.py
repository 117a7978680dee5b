"""What a mapping needs in order to work on a record that is still arriving."""

from collections.abc import Iterable
from typing import Protocol

from entcli.records.batch import Batch


class Follower(Protocol):
    """Takes one record part by part, and gives in the end what its mapping gives for the whole."""

    @property
    def needs(self) -> int:
        """The fewest values that may give a result."""

    def extend(self, part: Batch) -> Iterable[Batch]:
        """The results that this part completes."""

    def finish(self) -> Iterable[Batch]:
        """The results that were waiting for the end of the record."""
