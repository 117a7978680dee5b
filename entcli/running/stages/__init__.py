"""What is done to the table once the estimators have made it."""

from collections.abc import Callable, Iterable, Iterator

from entcli.records.batch import Batch
from entcli.records.table import Table

# From the parts of one table to those of another or, as the last stage, to records.
TableStage = Callable[[Iterable[Table]], Iterator[Table] | Iterator[Batch]]
