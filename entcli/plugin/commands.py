"""The decorators that make a plugin of an ordinary function.

The function's signature says the rest. Its first parameter is what it takes: an `Input`, one
record (`Symbols`, `Series`) or a batch of them (`SymbolBatch`, `SeriesBatch`). The other
parameters are its options.
"""

import inspect
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, reduce, update_wrapper
from itertools import chain, groupby
from typing import (
    Any,
    ClassVar,
    Concatenate,
    Generic,
    ParamSpec,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
)

import numpy as np

from entcli.compute.threads import parallel
from entcli.formats.input import Input
from entcli.plugin.hooks import Guess, implementation
from entcli.plugin.options import Parameter
from entcli.plugin.registry import Plugin
from entcli.records.batch import Batch, SeriesBatch, SymbolBatch, batches, label_column
from entcli.records.record import Record, Series, Symbols
from entcli.records.table import Columns, Table, Tally, owners_of

Params = ParamSpec("Params")
Result = TypeVar("Result")
Recogniser = Callable[[Input, bool], Guess]

RESERVED = {"format", "o", "output", "threads", "plot", "scheduler", "pool", "summary", "null",
            "mean", "seed", "help", "files"}  # fmt: skip
_BATCH_OF: dict[type, tuple[type[Batch], ...]] = {
    Symbols: (SymbolBatch,),
    Series: (SeriesBatch,),
    SymbolBatch: (SymbolBatch,),
    SeriesBatch: (SeriesBatch,),
    Batch: (SymbolBatch, SeriesBatch),
}
# Work is cut into pieces of about this many values, each record counting for some more.
PIECE = 1 << 18
_COST_OF_A_ROW = 16
_COST_OF_A_CALL = 1 << 13


class Command(Generic[Params, Result]):
    """A plugin's function, with what its signature tells. Calling it is like `entcli.run`."""

    kind: ClassVar[str]

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self.function = function
        self._title = function.__name__.replace("_", "-")
        self.help = inspect.getdoc(function) or ""
        self.signature = inspect.signature(function)
        self.hints = get_type_hints(function, include_extras=True)
        names = list(self.signature.parameters)
        first = self.hints.get(names[0]) if names else None
        kinds = [kind for kind in get_args(first) or (first,) if isinstance(kind, type)]
        self.reads_files = Input in kinds
        self.takes = tuple(batch for kind in kinds for batch in _BATCH_OF.get(kind, ()))
        self.takes_batches = any(issubclass(kind, Batch) for kind in kinds)
        if self.kind != "source" and not self.takes:
            raise TypeError("its first parameter must be Symbols, Series or a batch of them")
        self.parameters = {
            name: Parameter.of(name, self.hints.get(name), self.signature.parameters[name].default)
            for name in names[self.takes_data :]
            if not self._is_supplied(name)
        }
        if taken := RESERVED & set(self.parameters):
            raise TypeError(f"the option name {taken.pop()} belongs to entcli itself")

    @property
    def takes_data(self) -> bool:
        return self.reads_files or bool(self.takes)

    def __call__(self, *arguments: Params.args, **options: Params.kwargs) -> Result:
        from entcli.running.api import run_plugin

        values = dict(zip(self.signature.parameters, arguments, strict=False)) | options
        data = values.pop(next(iter(self.signature.parameters)), None) if self.takes_data else None
        return run_plugin(self._plugin, data, values)

    @implementation
    def entcli_command(self) -> "Command[..., Any]":
        return self

    @cached_property
    def _plugin(self) -> Plugin:
        return Plugin.register(self._title, self)

    def _is_supplied(self, name: str) -> bool:
        """Whether the core fills this parameter in, so that it is no option of the plugin's."""
        return False

    def _each_record(self, batch: Batch, options: dict[str, Any]) -> Iterator[Any]:
        """The function's result for every record in turn."""

        def apply(piece: Batch) -> list[Any]:
            return [self.function(record, **options) for record in piece]

        return chain.from_iterable(self._in_pieces(apply, batch, _COST_OF_A_CALL))

    def _in_pieces(self, work: Callable[[Batch], Any], batch: Batch, cost: int) -> Iterator[Any]:
        """Small records share out the threads; a large one has them all for its own `parallel`."""
        if len(batch) == 1:
            yield work(batch)
            return
        pieces = [batch.select(span) for span in batch.pieces(batch.lengths + cost, PIECE)]
        for large, run in groupby(pieces, lambda piece: piece.lengths[0] >= PIECE):
            alike = list(run)
            yield from map(work, alike) if large else parallel(work, alike, self._title)


class Source(Command[Params, list[Record]]):
    kind = "source"

    def __init__(self, function: Callable[..., Any], recognise: Recogniser | None) -> None:
        super().__init__(function)
        self.recognise = recognise

    @implementation
    def entcli_recognise(self, file: Input, wants_symbols: bool) -> Guess:
        return self.recognise(file, wants_symbols) if self.recognise else Guess.NO

    @implementation
    def entcli_read(self, file: Input | None, options: dict[str, Any]) -> Iterator[Batch]:
        given = self.function(file, **options) if file else self.function(**options)
        return batches(_items(given))


class Transformation(Command[Params, list[Record]]):
    kind = "mapping"

    @implementation
    def entcli_map(self, batch: Batch, options: dict[str, Any]) -> Iterator[Batch]:
        if self.takes_batches:
            return batches(_items(self.function(batch, **options)))
        return batches(
            replace(mapped, labels=batch.labels_of(index) | mapped.labels)
            for index, result in enumerate(self._each_record(batch, options))
            for mapped in _items(result)
        )


class Estimator(Command[Params, Table]):
    kind = "estimator"

    def __init__(
        self,
        function: Callable[..., Any],
        axis: tuple[str, ...],
        units: Mapping[str, str],
        whole: Iterable[str],
    ) -> None:
        super().__init__(function)
        self.axis, self.units, self.whole = axis, dict(units), frozenset(whole)
        self.has_summary = "summary" in self.signature.parameters
        returns = self.hints.get("return")
        self.pools = (get_origin(returns) or returns) is Tally

    def _is_supplied(self, name: str) -> bool:
        return name == "summary"

    @implementation
    def entcli_measure(self, batch: Batch, options: dict[str, Any]) -> Columns | Tally[Any]:
        def count(piece: Batch) -> Tally[Any]:
            if self.takes_batches:
                return self.function(piece, **options)
            return _total(self.function(record, **options) for record in piece)

        def measure(piece: Batch) -> tuple[int, Columns]:
            if self.takes_batches:
                return len(piece), _finished(self.function(piece, **options))
            results = (_finished(self.function(record, **options)) for record in piece)
            return len(piece), _stacked([(1, columns) for columns in results])

        cost = _COST_OF_A_ROW if self.takes_batches else _COST_OF_A_CALL
        if batch.pooled:
            return _total(self._in_pieces(count, batch, cost))
        return _stacked(list(self._in_pieces(measure, batch, cost)))


def source(
    *, recognise: Recogniser | None = None
) -> Callable[[Callable[Params, Any]], Source[...]]:
    """Declare a source: a function that returns or yields records, or batches of them.

    `recognise(file, wants_symbols)` lets it be chosen when the user names no source.
    """
    return lambda function: Source(function, recognise)


def mapping() -> Callable[
    [Callable[Concatenate[Any, Params], Any]], Transformation[Concatenate[Any, Params]]
]:
    """Declare a mapping: a function that returns or yields records made from those it takes."""
    return Transformation


def estimator(
    *, axis: str | tuple[str, ...] = (), units: Mapping[str, str] = {}, whole: Iterable[str] = ()
) -> Callable[[Callable[Concatenate[Any, Params], Any]], Estimator[Concatenate[Any, Params]]]:
    """Declare an estimator: a function that returns `Columns`, or a `Tally` if it can pool.

    A curve names its `axis` column, and has a summary if it takes `summary: bool`. A function of
    a batch gives one row a record, or else a `record` column with each row's index in the batch.
    `whole` names columns of whole numbers that are held as floats so that they can be NaN.
    """
    axes = (axis,) if isinstance(axis, str) else axis
    return lambda function: Estimator(function, axes, units, whole)


def _items(given: Any) -> Iterable[Any]:
    return [given] if isinstance(given, Symbols | Series | Batch) else given


def _finished(result: Columns | Tally[Any]) -> Columns:
    return result.finish(result.counts) if isinstance(result, Tally) else result


def _total(tallies: Iterable[Tally[Any]]) -> Tally[Any]:
    return reduce(operator.add, tallies)


def _stacked(parts: list[tuple[int, Columns]]) -> Columns:
    """The columns of several runs of records, each given with its size, as those of one batch."""
    if len(parts) == 1:
        return parts[0][1]
    owners, first = [], 0
    for size, columns in parts:
        owners.append(first + owners_of(columns, size))
        first += size
    stacked: Columns = {"record": np.concatenate(owners)}
    for name in dict.fromkeys(name for _, columns in parts for name in columns if name != "record"):
        absent = "ok" if name == "status" else np.nan
        values = [columns.get(name, absent) for _, columns in parts]
        stacked[name] = np.concatenate(list(map(label_column, values, map(len, owners))))
    return stacked
