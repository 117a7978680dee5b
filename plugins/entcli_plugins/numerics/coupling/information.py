"""Information between records at given delays, by the method that suits their values."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from entcli import GAP, Array, Option, Series, Symbols
from entcli_plugins.numerics.coupling.counting import estimate_from_counts
from entcli_plugins.numerics.coupling.estimate import TOO_SHORT, Estimate
from entcli_plugins.numerics.coupling.ksg import estimate_from_neighbours
from entcli_plugins.numerics.coupling.levels import can_be_counted, code_levels

Neighbours = Annotated[
    int,
    Option("For series, the number of nearest neighbours in the KSG estimator.", min=1, max=1000),
]


class Signal(NamedTuple):
    """A series has `values`. Symbols have `codes` below `levels`, as has a series of few values."""

    values: Array | None
    codes: Array | None
    levels: int


def prepare_signal(record: Symbols | Series) -> Signal:
    if isinstance(record, Symbols):
        return Signal(None, record.values, len(record.alphabet))
    codes, levels = code_levels(record.values) or (None, ())
    return Signal(record.values, codes, len(levels))


def estimate_information(variables: list[tuple[Signal, int]], k: int) -> Estimate:
    """I(x; y | z) for the variables x, y and any of z, each a signal so many steps ago."""
    signals, delays = zip(*variables, strict=True)
    longest = max(delays)

    def align(arrays: list[Array]) -> list[Array]:
        return [x[longest - ago : len(x) - ago] for x, ago in zip(arrays, delays, strict=True)]

    values = [each.values for each in signals if each.values is not None]
    codes = [each.codes for each in signals if each.codes is not None]
    levels = [each.levels for each in signals]
    if longest >= len((values or codes)[0]):
        return TOO_SHORT
    if not values or (len(codes) == len(signals) and _has_enough_points(codes, levels)):
        return estimate_from_counts(align(codes), levels)
    return estimate_from_neighbours(align(values), k)


def _has_enough_points(codes: list[Array], levels: list[int]) -> bool:
    """Enough to count. The delays play no part, so a curve over them is made by one method."""
    points = min(int(np.count_nonzero(each != GAP)) for each in codes[:2])
    return bool(can_be_counted(max(levels), math.prod(levels), points))
