"""Running estimators over records, and making one labelled table of their rows."""

from collections.abc import Iterable, Iterator
from itertools import chain, product
from typing import Any, cast

import numpy as np

from entcli.compute.progress import tracked
from entcli.errors import UsageError
from entcli.plugin.estimator import Estimator
from entcli.records.batch import Batch, label_column
from entcli.records.record import Array
from entcli.records.table import Columns, Table, concatenate, owners_of
from entcli.running.averaging import averaged
from entcli.running.joining import Rows, joined
from entcli.running.pooling import WITHIN_FILE, across_replicates, pools
from entcli.running.settings import Settings
from entcli.running.steps import Step
from entcli.running.surrogates import NullModel, adjusted, compared

WINDOW_GAPS = 0.5


class Measurement:
    """The estimators of a run."""

    def __init__(self, steps: list[Step], settings: Settings) -> None:
        self.settings = settings
        if settings.fdr and not settings.null:
            raise UsageError("--fdr adjusts the p-values of --null; add that")
        self.null = NullModel(settings.null, settings.null_count) if settings.null else None
        self.ensemble = any(_estimator(step).ensemble for step in steps)
        self.steps = [self._checked(step) for step in steps]
        axes = {self._axis(step)[:1]: step.name for step in steps}
        if len(axes) > 1:
            raise UsageError(
                f"{' and '.join(axes.values())} have different axes and cannot share a table; "
                "add --summary, or run them apart"
            )

    def tables(self, batches: Iterable[Batch]) -> Iterator[Table]:
        """The table, in parts, as records finish."""
        pooled = self.settings.pool or self.ensemble
        if self.null is None:
            return self._pooled(batches) if pooled else map(self._separate, batches)
        groups, count = self.null.groups(batches, numbered=not pooled), self.null.count
        if pooled:
            return compared(self._pooled(chain.from_iterable(groups)), count)
        return chain.from_iterable(compared(map(self._separate, group), count) for group in groups)

    def finished(self, tables: Iterator[Table]) -> Iterator[Table]:
        """What needs the rows of all inputs."""
        if self.null and self.settings.fdr:
            tables = adjusted(tables, self.null.count)
        return averaged(tables) if self.settings.mean else tables

    def _checked(self, step: Step) -> Step:
        estimator, settings = _estimator(step), self.settings
        if estimator.ensemble != self.ensemble:
            raise UsageError(f"{step.name} measures each record, not an ensemble; run it apart")
        if settings.pool and not estimator.pools:
            raise UsageError(f"{step.name} has no counts to add up; leave out --pool")
        if settings.summary and estimator.axis and not estimator.has_summary:
            raise UsageError(f"{step.name} has no summary; leave out --summary")
        return step.supplied(summary=settings.summary) if estimator.has_summary else step

    def _axis(self, step: Step) -> tuple[str, ...]:
        return () if self.settings.summary else _estimator(step).axis

    def _separate(self, batch: Batch) -> Table:
        results = []
        for step in self.steps:
            fitted, measure = step.fitted(batch), step.plugin.hook.entcli_measure
            variants = tracked(step.variants, step.name)
            results.append([measure(batch=fitted, options=each.options) for each in variants])
        sizes = {"length": batch.lengths, "gaps": batch.gaps()}
        share = self.settings.max_gaps
        if share is None:
            share = WINDOW_GAPS if "start" in batch.labels else 1
        return self._table(batch.labels, sizes, results, sizes["gaps"] > share * sizes["length"])

    def _pooled(self, batches: Iterable[Batch]) -> Iterator[Table]:
        dropped = across_replicates if self.ensemble else lambda labels: WITHIN_FILE
        for pool in pools(batches, self.steps, dropped):
            results = [[tally.finish(tally.counts) for tally in each] for each in pool.tallies]
            yield self._table(pool.labels, pool.sizes, results, np.zeros(1, bool))

    def _table(
        self,
        labels: dict[str, Array],
        sizes: dict[str, Array],
        results: list[list[Columns]],
        void: Array,
    ) -> Table:
        """`results` is by step and variant, and `void` marks the records with too many gaps.

        A record's rows at every point of the sweeps adjoin.
        """
        choices = [
            [
                (variant.labels, self._rows(step, result, void))
                for variant, result in zip(step.variants, own, strict=True)
            ]
            for step, own in zip(self.steps, results, strict=True)
        ]
        tables, owners = zip(
            *(self._point(labels, sizes, point) for point in product(*choices)), strict=True
        )
        table = concatenate(tables)
        return table.take(np.concatenate(owners).argsort(kind="stable")) if tables[1:] else table

    def _point(
        self,
        labels: dict[str, Array],
        sizes: dict[str, Array],
        point: tuple[tuple[dict[str, Any], Rows], ...],
    ) -> tuple[Table, Array]:
        """The rows at one point of the sweeps, and the record that each belongs to."""
        owners, axes, measured = joined([rows for _, rows in point])
        columns = {name: column[owners] for name, column in labels.items()}
        for step, (swept, _) in zip(self.steps, point, strict=True):
            for name, value in swept.items():
                columns[step.label_name(name, [*columns, *axes])] = np.full(len(owners), value)
        columns |= {name: column[owners] for name, column in sizes.items()} | axes
        keys = tuple(name for name in columns if name not in sizes)
        units, whole, main = {}, set(), []
        for step, (_, rows), values in zip(self.steps, point, measured, strict=True):
            estimator = _estimator(step)
            floats = [
                name for name in values if name not in rows.whole and values[name].dtype.kind == "f"
            ]
            chief = [name for name in estimator.main if name in values] or floats[:1]
            for name, column in values.items():
                columns[title := step.free_name(name, columns)] = column
                if name in estimator.units:
                    units[title] = estimator.units[name]
                if name in estimator.whole or name in rows.whole:
                    whole.add(title)
                if name in chief:
                    main.append(title)
        return Table(columns, units, frozenset(whole), keys, tuple(main)), owners

    def _rows(self, step: Step, result: Columns, void: Array) -> Rows:
        owners = owners_of(result, len(void))
        columns = {
            name: label_column(value, len(owners))
            for name, value in result.items()
            if name != "record"
        }
        if "status" not in columns:
            columns["status"] = _plain_status(columns, len(owners))
        axes = {name: columns.pop(name) for name in self._axis(step) if name in columns}
        whole = {name for name, column in columns.items() if column.dtype.kind in "iu"}
        if void.any():
            for name, column in columns.items():
                if name == "status" or column.dtype != object:
                    blank = "too many gaps" if name == "status" else np.nan
                    columns[name] = np.where(void[owners], blank, column)
        return Rows(step.name, owners, axes, columns, whole)


def _estimator(step: Step) -> Estimator[...]:
    return cast(Estimator[...], step.plugin.command)


def _plain_status(columns: dict[str, Array], height: int) -> Array:
    """The status of an estimator that states none."""
    status = np.full(height, "ok", object)
    for column in columns.values():
        if column.dtype.kind == "f":
            status[np.isnan(column)] = "undefined"
    return status
