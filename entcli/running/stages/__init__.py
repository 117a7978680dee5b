"""What is done to the table once the estimators have made it."""

from collections.abc import Callable, Iterable, Iterator

from entcli.records.table import Table

# From the parts of one table to the parts of another.
TableStage = Callable[[Iterable[Table]], Iterator[Table]]
