"""Numbers that are not data: marks of a missing value, and rows that a device puts on top."""

import math
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from entcli import Array, DataError
from entcli_plugins.readers.tables.choice import NONE, Choice
from entcli_plugins.readers.tables.frame import Column, Frame

_NUMBER = r"(?<![\w.])[-+]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?(?![\w%]|\.\d)"
_KEYWORDS = ("missing", "fill", "nodata", "no data", "no_data", "undef", "invalid", "default")
_SETTING = rf"(?:missing[ _]value|fill[ _]?value|no_?data[ _]value)(?: code)?[\s:=,\"]+({_NUMBER})"
# The limits of 16 bits, and the mark of well logs.
_OTHER_TYPICAL = (-32768, -32767, 32767, 65535, -999.25)
_HUGE = 1e20
# So many values show the range of a series.
_ENOUGH = 20
_MOST_LEADING_ROWS = 8
# In ranges of the other values. An artefact among heartbeats may lie at ten.
_FAR_FOR_A_ROW = 20


def find_declared_marks(preamble: list[str]) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """The marks that the lines above a table state, and negative numbers that they may mean."""
    sure: list[float] = []
    possible: list[float] = []
    for line in map(str.lower, preamble):
        if any(word in line for word in _KEYWORDS):
            numbers = list(map(float, re.findall(_NUMBER, line)))
            sure += map(float, re.findall(_SETTING, line))
            sure += [x for x in numbers if _is_typical(x) and not 0 < x < 999]
            possible += [x for x in numbers if x < 0 or _is_typical(x)]
    return tuple(sure), tuple(possible)


def read_values(frame: Frame, columns: list[Column], choice: Choice) -> list[Array]:
    """The columns' numbers, with gaps for the marks. What may or may not be data is refused."""
    marks = [*frame.facts.marks, *_parse_marks(choice.missing)]
    arrays = []
    suspects: dict[float, int] = {}
    for column in columns:
        own = [mark for name, mark in frame.facts.column_marks if name == column.name]
        values = _blank(column.numbers, marks + own)
        extent = _find_extent(values)
        for mark in frame.facts.outer_marks:
            if mark in extent and _find_distance(mark, values[values != mark]) > 0:
                values = _blank(values, [mark])
                extent = _find_extent(values)
        if any(map(math.isinf, extent)):
            row = int(np.isinf(values).argmax())
            raise DataError(
                f"{frame.locate(row)}: '{values[row]}' is not a finite number; mend it, or type "
                f"{_advise(choice, [str(x) for x in extent if math.isinf(x)])} if it marks a gap"
            )
        if NONE not in choice.missing:
            suspects |= {x: int((values == x).argmax()) for x in _find_suspects(values, extent)}
        arrays.append(values)
    if suspects:
        mark, row = next(iter(suspects.items()))
        raise DataError(
            f"{frame.locate(row)}: {_spell(mark)} lies far from all other values, and may mark a "
            f"missing one; type {_advise(choice, list(map(_spell, suspects)))} if so, or else "
            f"{_advise(choice, [NONE])}"
        )
    return arrays


def check_leading_rows(frame: Frame, arrays: list[Array]) -> None:
    """Refuse a table that opens with rows unlike all others, such as a start time and a rate."""
    if len(frame.places) < _MOST_LEADING_ROWS + _ENOUGH or not any(map(_starts_oddly, arrays)):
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
    return _find_distance(values[0], values[_MOST_LEADING_ROWS:1000]) > 0


def _measure_leading_rows(values: Array) -> Array:
    """How far each lies outside the rest, in the range of the rest."""
    low, high = _find_extent(values[_MOST_LEADING_ROWS:])
    leading = values[:_MOST_LEADING_ROWS]
    if not high > low:
        return np.zeros(len(leading))
    with np.errstate(all="ignore"):
        return np.nan_to_num(np.fmax(low - leading, leading - high) / (high - low))


def _find_suspects(values: Array, extent: tuple[float, float]) -> list[float]:
    """The typical marks that stand apart at the ends of the values."""
    typical = [mark for mark in dict.fromkeys(extent) if _is_typical(mark)]
    if not typical:
        return []
    rest = values[~np.isin(values, typical) & ~np.isnan(values)]
    if not len(rest):
        return [mark for mark in typical if not -99 < mark < 9999]
    # One mark may hide another, as -9999 hides -99.
    inner = _find_suspects(rest, _find_extent(rest))
    rest = rest[~np.isin(rest, inner)]
    outer = [mark for mark in typical if not len(rest) or _stands_apart(mark, rest)]
    return outer + inner if outer else []


def _stands_apart(mark: float, rest: Array) -> bool:
    low, high = _find_extent(rest)
    size, distance = max(-low, high), _find_distance(mark, rest)
    if abs(mark) >= _HUGE:
        return abs(mark) > 1e6 * size
    if len(rest) < _ENOUGH:
        return distance > 3 * (high - low) and abs(mark) >= 99 and (mark < 0 or mark > 5 * size)
    # 999 ms between heartbeats, or a pulse of 99, is no mark.
    if mark > 0:
        return mark > 2 * size and distance > high - low
    return low >= 0 or distance > (high - low) / 2


def _is_typical(number: float) -> bool:
    if not 9 < abs(number) < math.inf:
        return False
    digits = _spell(number)
    is_nines = not digits.strip("-9.") and (number < 0 or number >= 99)
    return is_nines or abs(number) >= _HUGE or number in _OTHER_TYPICAL


def _spell(mark: float) -> str:
    """Without the digits that single precision adds to -99.99."""
    return f"{mark:.0f}" if mark % 1 == 0 and abs(mark) < _HUGE else f"{mark:.7g}"


def _advise(choice: Choice, marks: list[str]) -> str:
    listed = ",".join(dict.fromkeys([*choice.missing, *marks]))
    return f"`numbers --missing {shlex.quote(listed)}`"


def _parse_marks(words: Sequence[str]) -> list[float]:
    marks = []
    for word in words:
        with suppress(ValueError):
            marks.append(float(word))
    return marks


def _blank(values: Array, marks: list[float]) -> Array:
    for mark in marks:
        # A mark may have passed through single precision, and a huge one is quoted in few digits.
        share = 1e-3 if abs(mark) >= _HUGE else 1e-6 if mark % 1 else 0
        low, high = sorted([mark * (1 - share), mark * (1 + share)])
        values = np.where((values >= low) & (values <= high), np.nan, values)
    return values


def _find_extent(values: Array) -> tuple[float, float]:
    """The least and the greatest, or NaN if there are none."""
    return (
        float(np.fmin.reduce(values, initial=np.nan)),
        float(np.fmax.reduce(values, initial=np.nan)),
    )


def _find_distance(value: float, others: Array) -> float:
    """How far it lies outside them."""
    low, high = _find_extent(others)
    return max(low - float(value), float(value) - high)
