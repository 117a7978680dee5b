"""Series that keep another's spectrum."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from entcli import Array, Chance, Generators, Series, parallel, spans
from entcli_plugins.numerics.common.deviations import compute_means


def make_surrogates(
    series: Series, chance: Chance, make: Callable[[Array, Array, Generators], Array]
) -> Iterator[Series]:
    """`make(filled, known, generators)` gives rows from the series with its mean in the gaps."""
    known = ~np.isnan(series.values)
    filled = np.where(known, series.values, compute_means(series.values[np.newaxis]))

    def rows(span: slice) -> Array:
        generators = chance.generators(span)
        if known.sum() < 2 or np.ptp(filled) == 0:
            return np.tile(series.values, (len(generators), 1))
        return np.where(known, make(filled, known, generators), np.nan)

    for part in parallel(rows, spans(len(chance), (1 << 15) // (len(series) + 1)), "surrogates"):
        yield from (replace(series, values=values, beats=None) for values in part)
