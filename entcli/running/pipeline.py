"""Commands in a row: at most one source, then mappings, then estimators."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from entcli.compute.progress import tracked
from entcli.errors import DataError, UsageError
from entcli.formats.input import STANDARD_INPUT, Input, open_input
from entcli.formats.streams import is_stream, read_stream
from entcli.plugin.registry import KINDS
from entcli.records.batch import Batch, label_column
from entcli.running.measuring import Measurement
from entcli.running.recognition import recognise
from entcli.running.settings import Settings
from entcli.running.steps import Step, check_sweep_size


@dataclass(frozen=True)
class Pipeline:
    """Its results are tables if it ends in estimators, and batches of records if not."""

    source: Step | None
    mappings: list[Step]
    measurement: Measurement | None
    first: Step

    @classmethod
    def of(cls, steps: Sequence[Step], settings: Settings) -> "Pipeline":
        for before, after in pairwise(steps):
            if after.kind == "source" or KINDS.index(after.kind) < KINDS.index(before.kind):
                raise UsageError(
                    f"the {after.kind} {after.name} cannot follow the {before.kind} {before.name}; "
                    "the order is one source, then mappings, then estimators"
                )
        sources, mappings, estimators = ([s for s in steps if s.kind == kind] for kind in KINDS)
        for name in ("pool", "summary", "mean", "null", "fdr"):
            if getattr(settings, name) and not estimators:
                raise UsageError(f"--{name} belongs with an estimator")
        check_sweep_size(len(step.variants) for step in steps)
        measurement = Measurement(estimators, settings) if estimators else None
        return cls(sources[0] if sources else None, mappings, measurement, steps[0])

    @property
    def reads_files(self) -> bool:
        return self.source is None or self.source.plugin.command.reads_files

    def on_files(
        self,
        paths: Sequence[str],
        report: Callable[[DataError], None] | None = None,
        opener: Callable[[str], AbstractContextManager[Input]] = open_input,
    ) -> Iterator[Any]:
        """The results for each file in turn. A bad file is passed to `report`, or else raised."""
        return self._finished(self._of_files(paths, report, opener))

    def _of_files(
        self,
        paths: Sequence[str],
        report: Callable[[DataError], None] | None,
        opener: Callable[[str], AbstractContextManager[Input]],
    ) -> Iterator[Any]:
        for path in tracked(paths, "files"):
            try:
                with opener(path) as file:
                    batches = _named(self._read(file, path), file.name)
                    if len(paths) > 1:
                        batches = (_filed(batch, path) for batch in batches)
                    yield from self._results(batches)
            except DataError as error:
                where = "standard input" if path == STANDARD_INPUT else path
                located = DataError(f"{where}: {error}")
                if report is None:
                    raise located from error
                report(located)

    def on_records(self, batches: Iterable[Batch]) -> Iterator[Any]:
        """The results for records that are at hand."""
        return self._finished(self._results(_named(batches, "data")))

    def generated(self) -> Iterator[Any]:
        """The results for the records that the source makes from its options alone."""
        return self._finished(self._results(_named(self.first.read(None), self.first.name)))

    def _finished(self, results: Iterator[Any]) -> Iterator[Any]:
        return self.measurement.finished(results) if self.measurement else results

    def _read(self, file: Input, path: str) -> Iterator[Batch]:
        if self.source is None and is_stream(file):
            return read_stream(file)
        source = self.source or recognise(file, path, self.first)
        return source.read(file)

    def _results(self, batches: Iterable[Batch]) -> Iterator[Any]:
        for step in self.mappings:
            batches = step.mapped(batches)
        return self.measurement.tables(batches) if self.measurement else iter(batches)


def _named(batches: Iterable[Batch], name: str) -> Iterator[Batch]:
    """See that every record has a name."""
    for batch in batches:
        if "record" in batch.labels:
            yield batch
        else:
            yield replace(batch, labels={"record": label_column(name, len(batch))} | batch.labels)


def _filed(batch: Batch, path: str) -> Batch:
    """Put the `file` label first. Saved records keep the one they have."""
    return replace(batch, labels={"file": np.full(len(batch), path, object)} | batch.labels)
