"""How far the level of a sample carries over from one stretch to the next."""

from collections.abc import Iterable

import numpy as np

from entcli.compute.kernels import kernel
from entcli.plugin.stretches import STRETCHES
from entcli.records.batch import SymbolBatch
from entcli.records.record import Array
from entcli.running.resampling.stretches import cut_samples
from entcli.running.samples.base import Members

_PARTS = 8
# Symbols beyond so many share their counts with others, which keeps the table small.
_MOST_SYMBOLS = 8


def measure_persistence(members: Iterable[Members], totals: Array) -> Array:
    """`Stretches.persistence` of each sample. For symbols, the level is their composition."""
    present = np.flatnonzero(totals)
    found, sums = np.zeros(len(totals)), None
    for each, borders in cut_samples(members, totals, STRETCHES * _PARTS):
        batch, has_values = each.batch, totals[each.samples] > 0
        kinds = min(len(batch.alphabet), _MOST_SYMBOLS) if isinstance(batch, SymbolBatch) else 0
        if sums is None:
            sums = np.zeros((len(present), STRETCHES * _PARTS, 1 + max(kinds, 1)))
        places = (borders + batch.starts[:, np.newaxis])[has_values]
        add = _add_symbols if kinds else _add_values
        add(batch.values, places, present.searchsorted(each.samples[has_values]), sums)
    if sums is not None:
        stretches = sums.reshape(len(sums), STRETCHES, _PARTS, sums.shape[2]).sum(axis=2)
        with np.errstate(all="ignore"):
            found[present] = np.nan_to_num(_compute_spread(stretches) / _compute_spread(sums))
    return found


def _compute_spread(sums: Array) -> Array:
    """The variance of the parts' means, from their sizes and sums."""
    sizes, total = sums[..., :1], sums.sum(axis=1, keepdims=True)
    deviations = sums[..., 1:] / np.maximum(sizes, 1) - total[..., 1:] / total[..., :1]
    return (sizes * deviations**2).sum(axis=(1, 2))


@kernel
def _add_values(values: Array, borders: Array, samples: Array, sums: Array) -> None:
    for record in range(len(borders)):
        for part in range(sums.shape[1]):
            own = sums[samples[record], part]
            for value in values[borders[record, part] : borders[record, part + 1]]:
                if not np.isnan(value):
                    own[0] += 1
                    own[1] += value


@kernel
def _add_symbols(codes: Array, borders: Array, samples: Array, sums: Array) -> None:
    for record in range(len(borders)):
        for part in range(sums.shape[1]):
            own = sums[samples[record], part]
            for code in codes[borders[record, part] : borders[record, part + 1]]:
                if code >= 0:
                    own[0] += 1
                    own[1 + code % _MOST_SYMBOLS] += 1
