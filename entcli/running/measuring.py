"""Running estimators over records: pooled or not, against a null or not."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, pairwise, product

import numpy as np

from entcli.compute.progress import tracked
from entcli.errors import UsageError
from entcli.records.batch import Batch
from entcli.records.record import Array
from entcli.records.table import Table, concatenate
from entcli.running.averaging import averaged
from entcli.running.pooling import WITHIN_FILE, across_replicates, pools
from entcli.running.settings import Settings
from entcli.running.steps import Step
from entcli.running.surrogates import NullModel, compared, with_q_values
from entcli.running.tabulating import Samples, tabulated

WINDOW_GAPS = 0.5
# A label that tells the records of a group apart, and in order, until their rows are combined.
_ORDINAL = " ordinal"

Job = Callable[[], Iterable[Table]]


def ranges(length: int, parts: int) -> list[range]:
    """`range(length)` in at most so many parts of nearly equal size, and at least one."""
    parts = max(min(parts, length), 1)
    return [range(*ends) for ends in pairwise(length * part // parts for part in range(parts + 1))]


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

    @property
    def pooled(self) -> bool:
        return self.settings.pool or self.ensemble

    def tables(self, batches: Iterable[Batch]) -> Iterator[Table]:
        """The table, in parts, as records finish."""
        for jobs in self.groups(batches):
            yield from self.combined([table for job in jobs for table in job()])

    def groups(self, batches: Iterable[Batch], parts: int = 1) -> Iterator[list[Job]]:
        """The work, as groups of jobs whose tables are to be `combined`.

        Each group is cut into about so many `parts`, by its records, its surrogates and its sweep.
        The jobs of a pooled null share the batches, so only one of them can be done.
        """
        null = self.null
        if self.pooled and null:
            yield [partial(self._pooled_null, null, batches, x) for x in ranges(null.count, parts)]
        elif self.pooled:
            for table in self._pooled(batches):
                yield [partial(list[Table], [table])]
        elif null:
            yield from (self._jobs(*group, parts) for group in null.groups(batches))
        else:
            yield from (self._jobs(batch, np.empty(0), parts) for batch in batches)

    def combined(self, tables: list[Table]) -> Iterator[Table]:
        """The table of one group, if it has any rows."""
        if not tables:
            return
        table = concatenate(tables)
        if self.null:
            table = compared(table, self.null.count)
        if _ORDINAL in table:
            table = table.take(table[_ORDINAL].argsort(kind="stable"))
            table = table.with_columns({name: table[name] for name in table if name != _ORDINAL})
        yield table

    def finished(self, tables: Iterator[Table]) -> Iterator[Table]:
        """What needs the rows of all inputs."""
        if self.null and self.settings.fdr:
            tables = with_q_values(tables, self.null.count)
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

    def _jobs(self, batch: Batch, places: Array, parts: int) -> list[Job]:
        if parts == 1 and not self.null:
            return [lambda: [self._separate(self.steps, batch)]]
        batch = batch.with_labels(**{_ORDINAL: np.arange(len(batch))})
        records = ranges(len(batch), parts)
        surrogates = ranges(self.null.count if self.null else 1, parts // len(records))
        # Only the first step that is swept is cut, so that a record's rows keep their order.
        swept = max(range(len(self.steps)), key=lambda index: len(self.steps[index].variants) > 1)
        points = ranges(len(self.steps[swept].variants), parts // (len(records) * len(surrogates)))

        def measure(rows: range, replicates: range, variants: range) -> Iterator[Table]:
            span = slice(rows.start, rows.stop)
            own, steps = batch.select(span), list(self.steps)
            steps[swept] = steps[swept].narrowed(variants)
            every = self.null.with_surrogates(own, places[span], replicates) if self.null else [own]
            return (self._separate(steps, each) for each in every)

        return [partial(measure, *job) for job in product(records, surrogates, points)]

    def _pooled_null(
        self, null: NullModel, batches: Iterable[Batch], replicates: range
    ) -> Iterator[Table]:
        groups = (null.with_surrogates(*group, replicates) for group in null.groups(batches))
        return self._pooled(chain.from_iterable(groups))

    def _separate(self, steps: list[Step], batch: Batch) -> Table:
        results = []
        for step in steps:
            fitted, measure = step.coerce_input(batch), step.plugin.hook.entcli_measure
            variants = tracked(step.variants, step.name)
            results.append([measure(batch=fitted, options=each.options) for each in variants])
        sizes = {"length": batch.lengths, "gaps": batch.count_gaps()}
        share = self.settings.max_gaps
        if share is None:
            share = WINDOW_GAPS if "start" in batch.labels else 1
        void = sizes["gaps"] > share * sizes["length"]
        return tabulated(steps, Samples(batch.labels, sizes, void), results)

    def _pooled(self, batches: Iterable[Batch]) -> Iterator[Table]:
        dropped = across_replicates if self.ensemble else lambda labels: WITHIN_FILE
        for pool in pools(batches, self.steps, dropped):
            results = [[tally.finish(tally.counts) for tally in each] for each in pool.tallies]
            yield tabulated(
                self.steps, Samples(pool.labels, pool.sizes, np.zeros(1, bool)), results
            )
