"""`--fdr`: p-values adjusted for the false discovery rate."""

from collections.abc import Iterable, Iterator

import numpy as np

from entcli.compute.progress import note
from entcli.records.record import Array
from entcli.records.table import Table, collect

_USUAL_LEVEL = 0.05


def add_q_values(tables: Iterable[Table], surrogates: int) -> Iterator[Table]:
    """The whole table, with Benjamini and Hochberg's q beside each p."""
    if (table := collect(tables)) is None:
        return
    tested = {x: p for x in table.main if (p := table.find_statistic(x, "p")) is not None}
    tests = max((np.count_nonzero(~np.isnan(p)) for p in tested.values()), default=0)
    if surrogates < (needed := round(2 * tests / _USUAL_LEVEL) - 1):
        note(
            f"{surrogates} surrogates are too few for a single row among {tests:,} to reach q ≤ "
            f"{_USUAL_LEVEL}; that takes --null-count {needed}"
        )
    yield table.with_statistics({name: {"q": _adjust(p)} for name, p in tested.items()})


def _adjust(p: Array) -> Array:
    order = p.argsort()[: np.count_nonzero(~np.isnan(p))]
    scaled = p[order] * len(order) / np.arange(1, len(order) + 1)
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q
