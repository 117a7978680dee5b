"""What estimators give."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from entcli.errors import EntcliError
from entcli.records.names import is_status
from entcli.records.record import Array

# An estimator's result: for each column, one value, or one value a row.
Columns = dict[str, Any]
Counts = TypeVar("Counts")


class Table(dict[str, Array]):
    """Named columns of equal length. It is a dict, so pandas and polars take it as it is.

    `units` gives the unit of a column. The columns in `whole` hold whole numbers, though they are
    floats wherever a value may be missing. `keys_of_rows` names the labels and the `axis`,
    `main` the columns that are drawn or tested against a null, and `log` those on a log scale.
    """

    def __init__(
        self,
        columns: Mapping[str, Array],
        units: Mapping[str, str] | None = None,
        whole: frozenset[str] = frozenset(),
        keys_of_rows: tuple[str, ...] = (),
        main: tuple[str, ...] = (),
        axis: tuple[str, ...] = (),
        log: frozenset[str] = frozenset(),
    ) -> None:
        super().__init__(columns)
        self.units = dict(units or {})
        self.whole, self.keys_of_rows, self.main = whole, keys_of_rows, main
        self.axis, self.log = axis, log

    @property
    def height(self) -> int:
        """The number of rows."""
        return len(next(iter(self.values()), ()))

    def take(self, rows: Array) -> "Table":
        """These rows, in this order."""
        return self.with_columns({name: column[rows] for name, column in self.items()})

    def status(self, name: str) -> Array:
        """The status that goes with a column: one named for it, or else the first to follow it."""
        titles = list(self)
        following = (each for each in titles[titles.index(name) :] if is_status(each))
        own = f"{name} status" if f"{name} status" in self else next(following, None)
        return self[own] if own else np.broadcast_to(np.array("ok", object), self.height)

    def doubtful(self, name: str) -> Array:
        """The rows that have a value, and a status other than `ok` that is not another column's."""
        status = self.status(name)
        doubtful = (status != "ok") & np.isfinite(self[name])
        words, others = status[doubtful].tolist(), self.keys() - {name}
        concerns = {
            word: bool(word) and word.partition(" ")[0] not in others for word in set(words)
        }
        doubtful[doubtful] = list(map(concerns.get, words))
        return doubtful

    def with_columns(self, columns: Mapping[str, Array]) -> "Table":
        """A table of these columns instead, which keeps what is known about them."""
        keys = tuple(name for name in self.keys_of_rows if name in columns)
        return Table(columns, self.units, self.whole, keys, self.main, self.axis, self.log)


@dataclass(frozen=True)
class Tally(Generic[Counts]):
    """An estimator's result in two steps, which lets `--pool` add up counts with `+` between."""

    counts: Counts
    finish: Callable[[Counts], Columns]

    def __add__(self, other: "Tally[Any]") -> "Tally[Counts]":
        # numpy would spread a single count over all the others.
        if isinstance(self.counts, np.ndarray) and self.counts.shape != np.shape(other.counts):
            raise EntcliError(
                f"the estimator's counts have the shapes {self.counts.shape} and "
                f"{np.shape(other.counts)}, and cannot be pooled; they need one for all records"
            )
        return Tally(self.counts + other.counts, self.finish)


def find_row_owners(columns: Columns, records: int) -> Array:
    """For each row that an estimator gave, the index of its record."""
    if "record" in columns:
        return columns["record"]
    if records > 1:
        return np.arange(records)
    return np.zeros(max(map(np.size, columns.values())), np.intp)


def statuses(*causes: tuple[Any, str]) -> Array:
    """A `status` column: for each row, the first of the (rows, word) that holds, or else `ok`."""
    status = np.empty(causes[0][0].shape, object)
    status.fill("ok")
    for rows, word in reversed(causes):
        status[rows] = word
    return status


def make_empty_column(like: Array, size: int) -> Array:
    """A column that has no values."""
    return np.full(size, None, object) if like.dtype == object else np.full(size, np.nan)


def concatenate(tables: Sequence[Table]) -> Table:
    """The rows of all tables. A column that some lack has no value there."""
    if len(tables) == 1:
        return tables[0]
    examples = {name: column for table in tables for name, column in table.items()}
    columns = {
        name: np.concatenate(
            [
                table[name] if name in table else make_empty_column(like, table.height)
                for table in tables
            ]
        )
        for name, like in examples.items()
    }
    units = {name: unit for table in tables for name, unit in table.units.items()}
    keys = tuple(dict.fromkeys(name for table in tables for name in table.keys_of_rows))
    whole = frozenset().union(*(table.whole for table in tables))
    log = frozenset().union(*(table.log for table in tables))
    return Table(columns, units, whole, keys, tables[0].main, tables[0].axis, log)


def row_groups(columns: Sequence[Array], height: int) -> tuple[Array, Array]:
    """Number the different rows of some columns. Gives each row's number and the first rows.

    Numbers rise with the columns in turn; text counts in the order in which it first occurs.
    """
    groups, firsts = np.zeros(height, np.intp), np.zeros(min(height, 1), np.intp)
    for column in columns:
        if column.dtype == object:
            values = column.tolist()
            places = {value: place for place, value in enumerate(dict.fromkeys(values))}
            ranks = np.fromiter(map(places.__getitem__, values), np.intp, height)
        else:
            ranks = np.unique(column, return_inverse=True)[1]
        _, firsts, groups = np.unique(
            groups * height + ranks, return_index=True, return_inverse=True
        )
    return groups, firsts
