"""Estimators: from records to rows."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, Concatenate, get_origin

import numpy as np

from entcli.errors import EntcliError
from entcli.plugin.command import Command, Params
from entcli.plugin.hooks import implementation
from entcli.plugin.options import REQUIRED
from entcli.records.batch import Batch, make_column
from entcli.records.table import Columns, Table, Tally, find_row_owners

Units = Mapping[str, str] | Callable[[dict[str, Any]], Mapping[str, str]]


class Estimator(Command[Params, Table]):
    kind = "estimator"
    supplied = ("summary",)

    def __init__(
        self,
        function: Callable[..., Any],
        axis: tuple[str, ...],
        units: Units,
        whole: Iterable[str],
        ensemble: bool,
        main: Iterable[str],
        log: Iterable[str],
        chooses: Mapping[str, Callable[[list[float]], float]],
    ) -> None:
        super().__init__(function)
        if self.chance:
            raise TypeError("an estimator gives the same result every time, and takes no Chance")
        self._units, self.chooses = units, chooses
        self.axis, self.units, self.whole = axis, self.get_units({}), frozenset(whole)
        self.ensemble, self.main, self.log = ensemble, tuple(main), frozenset(log)
        self.has_summary = "summary" in inspect.signature(function).parameters
        returns = self.hints.get("return")
        self.pools = (get_origin(returns) or returns) is Tally

    def get_units(self, given: dict[str, Any]) -> Mapping[str, str]:
        if not callable(self._units):
            return self._units
        defaults = {name: each.default for name, each in self.parameters.items()}
        return self._units(
            {name: None if x is REQUIRED else x for name, x in defaults.items()} | given
        )

    @implementation
    def entcli_measure(self, batch: Batch, options: dict[str, Any]) -> Columns:
        def measure(piece: Batch, _first: int) -> tuple[int, Columns]:
            if self.takes_batches:
                return len(piece), _finish(self.function(piece, **options))
            results = (_finish(self.function(record, **options)) for record in piece)
            return len(piece), _stack_columns([(1, columns) for columns in results])

        return _stack_columns(list(self.map_pieces(measure, batch)))

    @implementation
    def entcli_count(self, batch: Batch, options: dict[str, Any]) -> Iterator[Tally[Any]]:
        def count(piece: Batch, _first: int) -> list[Tally[Any]]:
            parts = [piece] if self.takes_batches else piece
            return [self.function(part, **options) for part in parts]

        return chain.from_iterable(self.map_pieces(count, batch))


def estimator(
    *,
    axis: str | tuple[str, ...] = (),
    units: Units | None = None,
    whole: Iterable[str] = (),
    ensemble: bool = False,
    main: Iterable[str] = (),
    log: Iterable[str] = (),
    chooses: Mapping[str, Callable[[list[float]], float]] | None = None,
) -> Callable[[Callable[Concatenate[Any, Params], Any]], Estimator[Concatenate[Any, Params]]]:
    """Declare an estimator: a function that returns `Columns`, or a `Tally` if it can pool.

    A curve names its `axis` column, and has a summary if it takes `summary: bool`. A function of
    a batch gives one row a record, or else a `record` column with each row's index in the batch.
    `whole` names columns of whole numbers that are held as floats so that they can be NaN. An
    `ensemble` estimator always pools, over the replicates. `main` names the columns that are drawn
    and that --null tests, if not the first column of floats, and `log` those on a log scale.
    `units` may be a function of a dict of the options.
    """
    axes = (axis,) if isinstance(axis, str) else axis
    return lambda function: Estimator(
        function, axes, units or {}, whole, ensemble, main, log, chooses or {}
    )


def _finish(result: Columns | Tally[Any]) -> Columns:
    columns = result.finish(result.counts) if isinstance(result, Tally) else result
    sizes = {name: len(x) for name, x in columns.items() if _is_column(x)}
    if len(set(sizes.values())) > 1:
        raise EntcliError(f"the estimator gave columns of unequal lengths, {sizes}")
    if "record" in columns and np.asarray(columns["record"]).dtype.kind not in "iu":
        raise EntcliError("an estimator's column `record` is each row's index in the batch")
    return columns


def _is_column(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _stack_columns(parts: list[tuple[int, Columns]]) -> Columns:
    """The columns of several runs of records, each given with its size, as those of one batch."""
    if len(parts) == 1:
        return parts[0][1]
    owners, first = [], 0
    for size, columns in parts:
        owners.append(first + find_row_owners(columns, size))
        first += size
    stacked: Columns = {"record": np.concatenate(owners)}
    for name in dict.fromkeys(name for _, columns in parts for name in columns if name != "record"):
        absent = "ok" if name == "status" else np.nan
        values = [columns.get(name, absent) for _, columns in parts]
        stacked[name] = np.concatenate(list(map(make_column, values, map(len, owners))))
    return stacked
