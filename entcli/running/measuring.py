"""Running estimators over records: pooled or not, against a null or not."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from entcli.compute.progress import tracked
from entcli.errors import UsageError
from entcli.records.batch import Batch
from entcli.records.table import Table
from entcli.running.averaging import averaged
from entcli.running.pooling import WITHIN_FILE, across_replicates, pools
from entcli.running.settings import Settings
from entcli.running.steps import Step
from entcli.running.surrogates import NullModel, adjusted, compared
from entcli.running.tabulating import Samples, tabulated

WINDOW_GAPS = 0.5


class Measurement:
    """The estimators of a run."""

    def __init__(self, steps: list[Step], settings: Settings) -> None:
        self.settings = settings
        if settings.fdr and not settings.null:
            raise UsageError("--fdr adjusts the p-values of --null; add that")
        self.null = NullModel(settings.null, settings.null_count) if settings.null else None
        self.ensemble = any(step.estimator.ensemble for step in steps)
        self.steps = [self._checked(step) for step in steps]
        axes = {step.axis[:1]: step.name for step in self.steps}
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
        estimator, settings = step.estimator, self.settings
        if estimator.ensemble != self.ensemble:
            raise UsageError(f"{step.name} measures each record, not an ensemble; run it apart")
        if settings.pool and not estimator.pools:
            raise UsageError(f"{step.name} has no counts to add up; leave out --pool")
        if settings.summary and estimator.axis and not estimator.has_summary:
            raise UsageError(f"{step.name} has no summary; leave out --summary")
        return step.supplied(summary=settings.summary) if estimator.has_summary else step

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
        void = sizes["gaps"] > share * sizes["length"]
        return tabulated(self.steps, Samples(batch.labels, sizes, void), results)

    def _pooled(self, batches: Iterable[Batch]) -> Iterator[Table]:
        dropped = across_replicates if self.ensemble else lambda labels: WITHIN_FILE
        for pool in pools(batches, self.steps, dropped):
            results = [[tally.finish(tally.counts) for tally in each] for each in pool.tallies]
            yield tabulated(
                self.steps, Samples(pool.labels, pool.sizes, np.zeros(1, bool)), results
            )
