"""The decorators that make a plugin of a function. Calling the result is like `entcli.run`."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property, update_wrapper
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from entcli.plugin.command import Command
from entcli.plugin.estimator import Chooses, Estimator, Units
from entcli.plugin.mapping import Follow, Mapping, Pointwise
from entcli.plugin.pair_estimator import PairEstimator, Pairing, Prepare, Symmetric, takes_pairs
from entcli.plugin.registry import Plugin
from entcli.plugin.source import Acceptor, Recogniser, Source
from entcli.plugin.stretches import IntervalRule
from entcli.records.batch import Batch
from entcli.records.schema import Comparison
from entcli.records.sequence import Records
from entcli.records.table import Table

Params = ParamSpec("Params")
Result = TypeVar("Result")


class CommandFunction(Command, Generic[Params, Result]):
    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        super().__init__(function)

    def __call__(self, *arguments: Params.args, **options: Params.kwargs) -> Result:
        # Every plugin imports this module, and the shell never comes here.
        from entcli.api.running import run_on_pair, run_plugin

        values = dict(zip(self._positional, arguments, strict=False)) | options
        data = [values.pop(name) for name in self._data_names if name in values]
        if len(data) > 1:
            return run_on_pair(self._plugin, data, values)
        return run_plugin(self._plugin, data[0] if data else None, values)

    @property
    def _data_names(self) -> list[str]:
        return self.data_arguments

    @property
    def _positional(self) -> list[str]:
        return [*self._data_names, *self.arguments[len(self.data_arguments) :]]

    @cached_property
    def _plugin(self) -> Plugin:
        return Plugin.register(self.title, self)


class SourceFunction(Source, CommandFunction[..., Records]):
    pass


class MappingFunction(Mapping, CommandFunction[Params, Records]):
    pass


class EstimatorFunction(Estimator, CommandFunction[Params, Table]):
    pass


class PairFunction(PairEstimator, EstimatorFunction[Params]):
    @property
    def _data_names(self) -> list[str]:
        """A caller gives two records, even to a function that takes many `Pairs`."""
        return self.data_arguments if len(self.data_arguments) == 2 else ["record", "other"]


def source(
    *, recognise: Recogniser | None = None, accepts: Acceptor | None = None
) -> Callable[[Callable[..., Any]], SourceFunction]:
    """Declare a source: a function that returns or yields records, or batches of them.

    Args:
        recognise: Lets it be chosen for a file when the user names no source. It is called as
            `recognise(file, wants_symbols)` and returns a `Guess`. It may raise `DataError` for a
            file that it knows cannot be read.
        accepts: Lets it be chosen for an object from Python. It is called with the object, and
            says whether the source can read it. The function then gets an `InMemory` as its file.

    Returns:
        A decorator. The function that it makes is called like `entcli.run`, without the line.
    """
    return lambda function: SourceFunction(function, recognise, accepts)


def mapping(
    *,
    null_status: Callable[[Any], str] | None = None,
    keeps: str | None = None,
    pointwise: Pointwise = False,
    follow: Follow | None = None,
) -> Callable[[Callable[Concatenate[Any, Params], Any]], MappingFunction[Concatenate[Any, Params]]]:
    """Declare a mapping: a function that returns or yields records made from those it takes.

    Args:
        null_status: Called with a record. It gives `ok`, or else says why the record's surrogates
            would not make a valid test.
        keeps: What the surrogates have in common with the record, as `"spectrum"`.
        pointwise: It turns each value into one value without regard to the others, so it can run
            on live data. This may be a function of the options.
        follow: For live data. Called with the options, it gives a `Follower` for one record, or
            else the name of the option that needs the whole record.

    Returns:
        A decorator. The function that it makes is called like `entcli.run`, without the line.
    """
    return lambda function: MappingFunction(function, null_status, keeps, pointwise, follow)


def estimator(
    *,
    axis: str | tuple[str, ...] = (),
    units: Units | None = None,
    whole: Iterable[str] = (),
    text: Iterable[str] = (),
    ensemble: bool = False,
    main: Iterable[str] = (),
    log: Iterable[str] = (),
    chooses: Chooses | None = None,
    leaves_out: bool | type[Batch] = False,
    ci_holds: IntervalRule | None = None,
    sees_only: str | None = None,
    symmetric: Symmetric = False,
    aligned: bool = False,
    distance: bool = False,
    to_itself: float = math.nan,
    prepare: Prepare | None = None,
    prepare_other: Prepare | None = None,
) -> Callable[
    [Callable[Concatenate[Any, Params], Any]], EstimatorFunction[Concatenate[Any, Params]]
]:
    """Declare an estimator: a function that returns `Columns`, or a `Tally` if it can pool.

    A function of a batch gives one row a record, or else a `record` column with each row's index
    in the batch. A curve has a summary if the function takes `summary: bool`.

    The arguments from `symmetric` on are for a function of two records, or of many `Pairs`.

    Args:
        axis: The columns that tell the rows of a curve apart.
        units: The unit of each column, or a function from a dict of the options to those.
        whole: Columns of whole numbers, held as floats so that they can be NaN.
        text: Columns of text that may look like numbers in a saved table.
        ensemble: It always pools, over what `--mean` would average.
        main: The columns that are drawn, get `--ci` and `--null`, and are the features of a wide
            table; by default the first column of floats.
        log: The columns that suit a log scale.
        chooses: The columns that hold a parameter taken from the data, each with a function such
            as `min` that settles on one value for the rows of a mean; see `Inherited`.
        leaves_out: Given a batch with `borders`, it measures each sample without each of its 20
            stretches, as 20 samples in a row. That spares `--ci` as many runs. A kind of batch,
            in place of True, says that it can for that kind only.
        ci_holds: A function of the rows, their `Stretches` and a dict of the options. It gives,
            by main column, the rows whose interval can be trusted; the others get none.
        sees_only: All that it depends on, as `"spectrum"`. A null that `keeps` that gives no p.
        symmetric: The order of the two does not matter. Or a function from the options to whether
            one order tells all, as a curve at lags of both signs does; those are mirrored only at
            lag 0.
        aligned: The two must have the same length and the same times.
        distance: A small value means that they are close.
        to_itself: The main value of any record paired with itself, if it is known.
        prepare: A function of a record or a batch, and of any options that it names, which is run
            once on each record. The estimator then gets what that made of them.
        prepare_other: The same for the second of a pair, if it is prepared in another way.

    Returns:
        A decorator. The function that it makes is called like `entcli.run`, without the line.
    """
    comparison = Comparison(symmetric is True, distance, to_itself, callable(symmetric))
    pairing = Pairing(comparison, symmetric, aligned, prepare, prepare_other)
    declared: dict[str, Any] = {
        "axis": (axis,) if isinstance(axis, str) else axis,
        "units": units or {},
        "whole": whole,
        "text": text,
        "ensemble": ensemble,
        "main": main,
        "log": log,
        "chooses": chooses or {},
        "leaves_out": leaves_out,
        "ci_holds": ci_holds,
        "sees_only": sees_only,
    }
    return lambda function: (
        PairFunction(function, pairing, **declared)
        if takes_pairs(function, pairing)
        else EstimatorFunction(function, **declared)
    )
