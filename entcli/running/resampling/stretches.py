"""Cutting samples into stretches that hold equally many values, and making gaps of them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from entcli.plugin.stretches import STRETCHES
from entcli.records.batch import Batch, SymbolBatch
from entcli.records.record import GAP, Array
from entcli.running.samples.base import Members


def count_values(batch: Batch) -> Array:
    return batch.lengths - batch.count_gaps()


def cut_samples(
    members: Iterable[Members], totals: Array, parts: int = STRETCHES
) -> Iterator[tuple[Members, Array]]:
    """The members, each with the places in its records at which the parts of their sample meet.

    `totals` is the number of values in each sample. The parts of a pool run over all its records.
    """
    passed = np.zeros_like(totals)
    for each in members:
        sizes, order = count_values(each.batch), each.samples.argsort(kind="stable")
        sums, samples = sizes[order].cumsum() - sizes[order], each.samples[order]
        before = passed[each.samples]
        before[order] += sums - sums[samples.searchsorted(samples)]
        np.add.at(passed, each.samples, sizes)
        ranks = np.outer(totals[each.samples], np.arange(parts + 1)) // parts
        yield each, _find_places(each.batch, sizes, ranks - before[:, np.newaxis])


def cut_evenly(lengths: Array, parts: int = STRETCHES) -> Array:
    """Borders that depend on the length alone, and so are the same in aligned records."""
    return np.outer(lengths, np.arange(parts + 1)) // parts


def make_gaps(batch: Batch, borders: Array, stretches: Array) -> Batch:
    """Copies of the records, each with a gap in place of its stretch of that number."""
    copies, records = batch.separate(), np.arange(len(batch))
    first, last = borders[records, stretches], borders[records, stretches + 1]
    runs = np.column_stack([first, last - first, batch.lengths - last]).ravel()
    is_left_out = np.tile([False, True, False], len(batch)).repeat(runs)
    values = copies.values.copy()
    values[is_left_out] = GAP if isinstance(batch, SymbolBatch) else np.nan
    return replace(copies, values=values)


def _find_places(batch: Batch, sizes: Array, ranks: Array) -> Array:
    """The places in each record that have so many of its values before them."""
    sizes, lengths = sizes[:, np.newaxis], batch.lengths[:, np.newaxis]
    places = np.clip(ranks, 0, sizes)
    if (sizes < lengths).any():
        batch = batch.trim()
        gaps, starts = np.flatnonzero(batch.is_gap(batch.values)), batch.starts[:, np.newaxis]
        earlier = gaps.searchsorted(starts)
        values_before = gaps - np.arange(len(gaps))
        places += values_before.searchsorted(starts - earlier + places, "right") - earlier
    places = np.where(ranks <= 0, 0, np.where(ranks >= sizes, lengths, places))
    places[:, -1:] = lengths
    return places
