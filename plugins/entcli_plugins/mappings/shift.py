from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import numpy as np

from entcli import GAP, Array, Chance, Option, Series, Symbols, mapping
from entcli_plugins.numerics.coupling.standardising import standardise

# Leaving out small shifts favours the record over its surrogates. Any more would spoil the level.
MARGIN = 0.01
_FEWEST_VALUES = 50
# A record's correlation with itself must fall so far within this share of its length.
_FORGOTTEN, _HORIZON = 0.5, 0.05


def _judge(record: Symbols | Series) -> str:
    """A test needs many shifts that differ from each other, and from none."""
    values = record.values[_find_known(record)]
    if len(values) < _FEWEST_VALUES:
        return "too short"
    lags = np.unique(np.geomspace(1, len(values) * _HORIZON, 12).astype(int)).tolist()
    if isinstance(record, Symbols):
        by_chance = np.square(np.bincount(values) / len(values)).sum()
        level = by_chance + _FORGOTTEN * (1 - by_chance)
        forgets = (np.mean(values == np.roll(values, lag)) <= level for lag in lags)
    else:
        standard, _ = standardise(values)
        forgets = (np.mean(standard * np.roll(standard, lag)) <= _FORGOTTEN for lag in lags)
    return "ok" if any(forgets) else "too slow to shift"


@mapping(null_status=_judge)
def shift(
    record: Symbols | Series,
    chance: Chance,
    margin: Annotated[
        float, Option("The least shift either way, as a share of the length.", min=0, max=0.5)
    ] = MARGIN,
) -> Iterator[Symbols | Series]:
    """Turn the record round by a random number of places; what leaves at the end enters in front.

    It keeps the record's own correlations and breaks those with any other, which makes it the
    usual null for coupling. Times and gaps stay where they are.

    Example: entcli cross-information examples/coupled.csv --null 'shift --seed 1'
    """
    if isinstance(record, Series):
        record = replace(record, beats=None)
    known = _find_known(record)
    values = record.values[known]
    least = min(max(int(np.ceil(margin * len(values))), 1), len(values) // 2)
    for rng in chance:
        shifted = record.values.copy()
        shifted[known] = np.roll(values, rng.integers(least, len(values) - least, endpoint=True))
        yield replace(record, values=shifted)


def _find_known(record: Symbols | Series) -> Array:
    return record.values != GAP if isinstance(record, Symbols) else ~np.isnan(record.values)
