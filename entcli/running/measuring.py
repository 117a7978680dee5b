"""Running estimators over records: pooling, and making one labelled table of their rows."""

import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from entcli.errors import DataError, UsageError
from entcli.plugin.commands import Estimator
from entcli.records.batch import Batch, label_column
from entcli.records.record import Array
from entcli.records.table import Columns, Table, Tally, owners_of
from entcli.running.joining import Rows, joined
from entcli.running.settings import Settings
from entcli.running.steps import Step

# The labels that tell a file's records apart. Pooling drops them and keeps the rest.
_WITHIN_POOL = ("record", "start", "end")


@dataclass
class _Pool:
    labels: dict[str, Array]
    alphabets: list[object]
    tallies: list[Tally[Any]]
    sizes: dict[str, Array]


class Measurement:
    """The estimators of a run."""

    def __init__(self, steps: list[Step], settings: Settings) -> None:
        self.pool, self.summary = pool, summary = settings.pool, settings.summary
        self.steps = []
        for step in steps:
            estimator = _estimator(step)
            if pool and not estimator.pools:
                raise UsageError(f"{step.name} has no counts to add up; leave out --pool")
            if summary and estimator.axis and not estimator.has_summary:
                raise UsageError(f"{step.name} has no summary; leave out --summary")
            supplied = {"summary": summary} if estimator.has_summary else {}
            self.steps.append(replace(step, options=step.options | supplied))
        axes = {self._axis(step)[:1]: step.name for step in steps}
        if len(axes) > 1:
            raise UsageError(
                f"{' and '.join(axes.values())} have different axes and cannot share a table; "
                "add --summary, or run them apart"
            )

    def tables(self, batches: Iterable[Batch]) -> Iterator[Table]:
        """The table, in parts, as records finish."""
        return self._pooled(batches) if self.pool else map(self._separate, batches)

    def _axis(self, step: Step) -> tuple[str, ...]:
        return () if self.summary else _estimator(step).axis

    def _separate(self, batch: Batch) -> Table:
        results = [_measured(step, step.fitted(batch)) for step in self.steps]
        return self._table(batch.labels, {"length": batch.lengths, "gaps": batch.gaps()}, results)

    def _pooled(self, batches: Iterable[Batch]) -> Iterator[Table]:
        pools: dict[tuple[Any, ...], _Pool] = {}
        file = None
        for batch in batches:
            for key, members in _pool_members(batch):
                # A new file ends the pools of the one before.
                if file != (file := dict(key).get("file")):
                    yield from map(self._finished, pools.values())
                    pools.clear()
                pool = self._counted(replace(batch.select(members), pooled=True))
                pools[key] = _merged(pools[key], pool) if key in pools else pool
        yield from map(self._finished, pools.values())

    def _counted(self, batch: Batch) -> _Pool:
        fitted = [step.fitted(batch) for step in self.steps]
        sizes = {"records": len(batch), "length": batch.lengths.sum(), "gaps": batch.gaps().sum()}
        return _Pool(
            {name: column[:1] for name, column in batch.labels.items() if name not in _WITHIN_POOL},
            [getattr(each, "alphabet", None) for each in fitted],
            list(map(_measured, self.steps, fitted)),
            {name: np.array([size]) for name, size in sizes.items()},
        )

    def _finished(self, pool: _Pool) -> Table:
        results = [tally.finish(tally.counts) for tally in pool.tallies]
        return self._table(pool.labels, pool.sizes, results)

    def _table(
        self, labels: dict[str, Array], sizes: dict[str, Array], results: list[Columns]
    ) -> Table:
        parts = [
            self._rows(step, result, len(sizes["length"]))
            for step, result in zip(self.steps, results, strict=True)
        ]
        owners, axes, measured = joined(parts)
        columns = {name: column[owners] for name, column in (labels | sizes).items()} | axes
        units, whole = {}, set()
        for step, part, values in zip(self.steps, parts, measured, strict=True):
            estimator = _estimator(step)
            for name, column in values.items():
                title = name
                while title in columns:
                    title = f"{step.name.replace('-', '_')}_{title}"
                columns[title] = column
                if name in estimator.units:
                    units[title] = estimator.units[name]
                if name in estimator.whole or part.columns[name].dtype.kind in "iu":
                    whole.add(title)
        return Table(columns, units, frozenset(whole))

    def _rows(self, step: Step, result: Columns, records: int) -> Rows:
        owners = owners_of(result, records)
        columns = {
            name: label_column(value, len(owners))
            for name, value in result.items()
            if name != "record"
        }
        if "status" not in columns:
            columns["status"] = _plain_status(columns, len(owners))
        axes = {name: columns.pop(name) for name in self._axis(step) if name in columns}
        return Rows(step.name, owners, axes, columns)


def _estimator(step: Step) -> Estimator[...]:
    return cast(Estimator[...], step.plugin.command)


def _measured(step: Step, batch: Batch) -> Any:
    return step.plugin.hook.entcli_measure(batch=batch, options=step.options)


def _plain_status(columns: dict[str, Array], height: int) -> Array:
    """The status of an estimator that states none."""
    status = np.full(height, "ok", object)
    for column in columns.values():
        if column.dtype.kind == "f":
            status[np.isnan(column)] = "undefined"
    return status


def _pool_members(batch: Batch) -> Iterator[tuple[tuple[Any, ...], Array]]:
    """Each pool's labels, and the records of this batch that belong to it."""
    names = [name for name in batch.labels if name not in _WITHIN_POOL]
    if not names:
        yield (), np.arange(len(batch))
        return
    members: dict[tuple[Any, ...], list[int]] = {}
    for index, key in enumerate(zip(*(batch.labels[name].tolist() for name in names), strict=True)):
        members.setdefault(key, []).append(index)
    for key, indices in members.items():
        yield tuple(zip(names, key, strict=True)), np.array(indices)


def _merged(pool: _Pool, more: _Pool) -> _Pool:
    if pool.alphabets != more.alphabets:
        raise DataError("its records have different alphabets; recode them alike to pool them")
    tallies = list(map(operator.add, pool.tallies, more.tallies))
    sizes = {name: size + more.sizes[name] for name, size in pool.sizes.items()}
    return replace(pool, tallies=tallies, sizes=sizes)
