from collections.abc import Iterator
from typing import Annotated

import numpy as np

from entcli import GAP, Array, Batch, Chance, Option, Series, Symbols, kernel, mapping
from entcli_plugins.numerics.common.copying import copy_values, pack, unpack
from entcli_plugins.numerics.common.random import draw_uniform
from entcli_plugins.numerics.coupling.standardising import standardise
from entcli_plugins.numerics.surrogates.copies import make_copies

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
    records: Batch,
    chance: Chance,
    margin: Annotated[
        float, Option("The least shift either way, as a share of the length.", min=0, max=0.5)
    ] = MARGIN,
) -> Iterator[Batch]:
    """Turn the record round by a random number of places; what leaves at the end enters in front.

    It keeps the record's own correlations and breaks those with any other, which makes it the
    usual null for coupling. Times and gaps stay where they are.

    Example: entcli cross-information examples/coupled.csv --null 'shift --seed 1'
    """
    values, lengths = records.concatenate_values(records.values), records.lengths
    gaps = records.is_gap(values)

    def draw(streams: Array) -> Array:
        copies = np.empty(len(values) * streams.shape[1], values.dtype)
        room = np.empty(lengths.max(), values.dtype)
        _turn(values, gaps, lengths, margin, streams, room, copies)
        return copies

    return make_copies(records, chance, draw)


@kernel
def _turn(
    values: Array, gaps: Array, lengths: Array, margin: float, streams: Array, packed: Array,
    copies: Array,
) -> None:  # fmt: skip
    for record in range(len(lengths)):
        own = values[: lengths[record]]
        known = pack(own, gaps, packed)
        least = min(max(int(np.ceil(margin * known)), 1), known // 2)
        for stream in streams[record]:
            places = least + int(draw_uniform(stream) * (known - 2 * least + 1))
            copy_values(packed[known - places : known], copies)
            copy_values(packed[: known - places], copies[places:])
            unpack(own, gaps, known, copies)
            copies = copies[len(own) :]
        values, gaps = values[len(own) :], gaps[len(own) :]


def _find_known(record: Symbols | Series) -> Array:
    return record.values != GAP if isinstance(record, Symbols) else ~np.isnan(record.values)
