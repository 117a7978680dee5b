"""Adding up the counts of records that belong together."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from entcli.errors import DataError
from entcli.records.batch import Batch
from entcli.records.names import OF_A_WINDOW, is_replicate
from entcli.records.record import Array
from entcli.records.table import Tally
from entcli.running.steps import Step

# The labels that tell a file's records apart.
WITHIN_FILE = ("record", *OF_A_WINDOW)


def across_replicates(labels: Collection[str]) -> Collection[str]:
    """The labels that tell an ensemble's members apart. Without replicates, records are they."""
    return list(filter(is_replicate, labels)) or WITHIN_FILE


@dataclass
class Pool:
    """The labels that some records share, their sizes, and their tallies by step and variant."""

    labels: dict[str, Array]
    sizes: dict[str, Array]
    tallies: list[list[Tally[Any]]]
    alphabets: list[object]

    def add(self, batch: Batch, steps: list[Step]) -> None:
        if _overlap(batch):
            raise DataError("windows that overlap would be counted twice; pool without --step")
        sizes = {
            "records": len(batch),
            "length": batch.lengths.sum(),
            "gaps": batch.count_gaps().sum(),
        }
        self.sizes = {name: self.sizes.get(name, 0) + np.array([n]) for name, n in sizes.items()}
        fitted = [step.coerce_input(batch) for step in steps]
        alphabets = [getattr(each, "alphabet", None) for each in fitted]
        if self.alphabets not in ([], alphabets):
            raise DataError("its records have different alphabets; recode them alike to pool them")
        self.alphabets = alphabets
        for step, own, totals in zip(steps, fitted, self.tallies, strict=True):
            for index, variant in enumerate(step.variants):
                # Strictly one after another, so that floats round alike however work is cut.
                for tally in step.plugin.hook.entcli_count(batch=own, options=variant.options):
                    totals[index : index + 1] = [totals[index] + tally if totals[index:] else tally]


def pools(
    batches: Iterable[Batch],
    steps: list[Step],
    dropped: Callable[[Collection[str]], Collection[str]],
) -> Iterator[Pool]:
    """A pool for each set of records that differ only in the `dropped` labels."""
    filling: dict[tuple[Any, ...], Pool] = {}
    file = None
    for batch in batches:
        kept = [name for name in batch.labels if name not in dropped(batch.labels)]
        for key, members in _members(batch, kept):
            # A new file ends the pools of the one before.
            if file != (file := dict(key).get("file")):
                yield from filling.values()
                filling = {}
            if key not in filling:
                labels = {name: batch.labels[name][members[:1]] for name in kept}
                filling[key] = Pool(labels, {}, [[] for _ in steps], [])
            filling[key].add(replace(batch.select(members), pooled=True), steps)
    yield from filling.values()


def _overlap(batch: Batch) -> bool:
    if not {"start", "end"} <= set(batch.labels):
        return False
    name, start, end = (batch.labels[label] for label in ("record", "start", "end"))
    inside = (start[1:] < end[:-1]) & (start[:-1] < end[1:]) & (start[1:] != start[:-1])
    return bool((inside & (name[1:] == name[:-1])).any())


def _members(batch: Batch, names: list[str]) -> Iterator[tuple[tuple[Any, ...], Array]]:
    """Each pool's labels, and the records of this batch that belong to it."""
    if not names:
        yield (), np.arange(len(batch))
        return
    members: dict[tuple[Any, ...], list[int]] = {}
    for index, key in enumerate(zip(*(batch.labels[name].tolist() for name in names), strict=True)):
        members.setdefault(key, []).append(index)
    for key, indices in members.items():
        yield tuple(zip(names, key, strict=True)), np.array(indices)
