"""Rows of numbers that a device puts on top of its values, such as a start time and a rate."""

import re

import numpy as np

from entcli import Array, DataError
from entcli_plugins.readers.tables.columns import ArrayColumn
from entcli_plugins.readers.tables.frame import Facts, Frame
from entcli_plugins.readers.tables.marks import ENOUGH_VALUES, find_distance, find_extent

_EMPATICA_RATES = (1, 4, 32, 64)
_MOST_LEADING_ROWS = 8
# In ranges of the other values. An artefact among heartbeats may lie at ten.
_FAR_FOR_A_ROW = 20


def take_empatica_heading(frame: Frame) -> Frame:
    """The E4 writes its start and its rate as two rows of numbers, so its columns tell of them."""
    columns = frame.columns
    if len(columns) not in (1, 3) or not all(column.is_numeric for column in columns):
        return frame
    # A start that is written as a date has been taken for the header.
    count = 1 if all(re.match(r"\d{4}-\d\d-\d\d", column.name) for column in columns) else 2
    if len(frame.places) <= count or len({tuple(x.examples[:count]) for x in columns}) > 1:
        return frame
    *start, rate, first = columns[0].numbers[: count + 1].tolist()
    if rate not in _EMPATICA_RATES or first > 1e8 or not all(1e9 < each < 3e9 for each in start):
        return frame
    names = "xyz" if len(columns) == 3 else [""]
    return frame._replace(
        columns=[ArrayColumn(n, x.numbers[count:]) for n, x in zip(names, columns, strict=True)],
        places=frame.places[count:],
        facts=Facts(is_known=True, rate=rate, start=sum(start)),
    )


def check_leading_rows(frame: Frame, arrays: list[Array]) -> None:
    """Refuse a table that opens with rows unlike all others."""
    if len(frame.places) < _MOST_LEADING_ROWS + ENOUGH_VALUES or not any(
        map(_starts_oddly, arrays)
    ):
        return
    distances = np.max([_measure_leading_rows(values) for values in arrays], axis=0)
    count = int((distances <= 1).argmax())
    # A series that settles from its first value comes nearer by degrees.
    ratios = distances[1:count] / distances[: max(count - 1, 0)]
    if count > 2 and ((ratios < 1) & (ratios > 1 / _FAR_FOR_A_ROW)).all():
        return
    counts_rows = count and any(values[0] == len(values) - count for values in arrays)
    if counts_rows or (distances[:count] > _FAR_FOR_A_ROW).any():
        raise DataError(
            f"the values up to {frame.locate(count - 1)} lie far from all the rest, as a device's "
            f"header would; type `numbers --skip {frame.places[count - 1]}` to leave them out, "
            "or `numbers --skip 0` if they are data"
        )


def _starts_oddly(values: Array) -> bool:
    """A quick look, at a part of the series."""
    return find_distance(values[0], values[_MOST_LEADING_ROWS:1000]) > 0


def _measure_leading_rows(values: Array) -> Array:
    """How far each lies outside the rest, in the range of the rest."""
    low, high = find_extent(values[_MOST_LEADING_ROWS:])
    leading = values[:_MOST_LEADING_ROWS]
    if not high > low:
        return np.zeros(len(leading))
    with np.errstate(all="ignore"):
        return np.nan_to_num(np.fmax(low - leading, leading - high) / (high - low))
