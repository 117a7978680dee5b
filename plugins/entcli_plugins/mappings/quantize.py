from typing import Annotated, Literal

import numpy as np

from entcli import GAP, Array, Option, SeriesBatch, SymbolBatch, UsageError, code_type, mapping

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
    symbols = SymbolBatch.packed(codes, records.lengths, alphabet=alphabet, labels=records.labels)
    for indices, rows in records.matrices():
        if rows.size:
            found = _levels(rows, levels, by) if fixed is None else fixed.searchsorted(rows)
            places = symbols.starts[indices, np.newaxis] + np.arange(rows.shape[1])
            codes[places] = np.where(np.isnan(rows), GAP, found)
    return symbols


def _levels(rows: Array, levels: int, by: str) -> Array:
    ordered = np.sort(rows, axis=1)
    last = np.maximum((~np.isnan(rows)).sum(axis=1, keepdims=True) - 1, 0)
    steps = np.arange(1, levels)
    if by == "width":
        lowest, highest = ordered[:, :1], np.take_along_axis(ordered, last, axis=1)
        cuts = lowest + (highest - lowest) * steps / levels
    else:
        # No value lies between a quantile and the value just below it, so that one cuts alike.
        cuts = np.take_along_axis(ordered, last * steps // levels, axis=1)
    # A binary search in each row's own cuts, for all values at once.
    found = np.zeros(rows.shape, np.intp)
    for bit in reversed(range((levels - 1).bit_length())):
        tried = np.minimum(found + (1 << bit), levels - 1)
        found = np.where(rows > np.take_along_axis(cuts, tried - 1, axis=1), tried, found)
    return found
