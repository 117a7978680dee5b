from typing import Annotated, Literal

import numpy as np

from entcli import Array, Option, SeriesBatch, SymbolBatch, UsageError, code_type, mapping
from entcli_plugins.numerics.symbols.levels import assign_levels, put_rows

MAX_LEVELS = 1 << 16


@mapping()
def quantize(
    records: SeriesBatch,
    levels: Annotated[int, Option("The number of symbols.", min=2, max=MAX_LEVELS)] = 2,
    by: Annotated[
        Literal["median", "quantiles", "width"],
        Option("Levels with equal shares of each record, or of equal width over its range."),
    ] = "quantiles",
    thresholds: Annotated[
        list[float] | None, Option("Cut at these values instead.", excludes=("levels", "by"))
    ] = None,
) -> SymbolBatch:
    """Turn a series into the symbols 0, 1, ... by the level of each value.

    By default each record is cut at its median. A value that equals a threshold is below it.

    Example: seq 1000 | awk '{print sin($1)}' | entcli quantize --levels 4 then block
    """
    if by == "median" and levels != 2:
        raise UsageError("the median makes two levels; use --by quantiles for more")
    fixed = np.unique(thresholds) if thresholds else None
    alphabet = tuple(map(str, range(levels if fixed is None else len(fixed) + 1)))
    codes = np.empty(records.lengths.sum(), code_type(len(alphabet)))
    symbols = SymbolBatch.from_lengths(
        codes, records.lengths, alphabet=alphabet, labels=records.labels
    )
    for indices, rows in records.split_by_length():
        if rows.size:
            cuts = _find_cuts(rows, levels, by) if fixed is None else fixed
            put_rows(symbols, indices, assign_levels(rows, cuts))
    return symbols


def _find_cuts(rows: Array, levels: int, by: str) -> Array:
    steps = np.arange(1, levels)
    if by == "width":
        lowest, highest = (f.reduce(rows, axis=1, keepdims=True) for f in (np.fmin, np.fmax))
        return lowest + (highest - lowest) * steps / levels
    last = np.maximum(np.count_nonzero(rows == rows, axis=1, keepdims=True) - 1, 0)
    # No value lies between a quantile and the value just below it, so that one cuts alike.
    ranks = last * steps // levels
    # NaN would take numpy's sort off its fast path.
    ordered = np.fmin(rows, np.inf)
    if ranks.min() == ranks.max():
        ordered.partition(ranks[0, 0], axis=1)
    else:
        ordered.sort(axis=1)
    return np.take_along_axis(ordered, ranks, axis=1)
