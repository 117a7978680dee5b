"""Products of two running sums about a straight line in each box, for series without gaps.

A box is made of parts: single values, or the boxes of a size that divides its own. Its residual
products are those within its parts, and those of the parts' lines about its own line. So only
small and prime sizes need a pass over the values, and the rest cost next to nothing.
"""

from typing import NamedTuple

import numpy as np

from entcli import Array, kernel, parallel, spans

# Smaller boxes are so many that keeping them costs more than another pass.
_SMALLEST_PART = 20
_VALUES_A_PIECE = 1 << 20
# A pass over so few values takes less time than a call from Python.
_SHORT_SERIES = 2048


class _Boxes(NamedTuple):
    """By series and box: the rise of the running sum, and the mean and the slope of its line.

    `residuals[box]` adds up xx, yy and xy over the boxes before this one.
    """

    size: int
    rises: Array
    means: Array
    slopes: Array
    residuals: Array


def average_residual_products(pair: Array, sizes: Array) -> Array:
    """The means of xx, yy and xy by box size, for the rows x and y. Each size must fit."""
    found, values = np.empty((3, len(sizes))), _Boxes(1, pair, pair, pair, np.zeros((1, 3)))
    if pair.shape[1] <= _SHORT_SERIES:
        _fit_each_size(pair, sizes, np.empty((2, 0)), values.residuals, np.empty((1, 3)), found)
        return found
    listed: list[int] = sizes.tolist()
    wholes: dict[int, list[int]] = {size: [] for size in [1, *listed]}
    for size in listed:
        divisors = sizes[(sizes >= _SMALLEST_PART) & (sizes < size) & (size % sizes == 0)]
        wholes[int(divisors.max(initial=1))].append(size)

    def measure(parts: _Boxes, own: list[int]) -> None:
        for size in own:
            count = pair.shape[1] // size
            kept = count if wholes[size] else 0
            rises, means, slopes = np.empty((3, 2, kept))
            boxes = _Boxes(size, rises, means, slopes, np.zeros((kept + 1, 3)))
            _fit_lines(*parts, *boxes, count)
            found[:, sizes.searchsorted(size)] = boxes.residuals[-1] / (count * size)
            measure(boxes, wholes[size])

    pieces = [wholes[1][x] for x in spans(len(wholes[1]), _VALUES_A_PIECE // pair.shape[1])]
    list(parallel(lambda own: measure(values, own), pieces, "detrending"))
    return found


@kernel
def _fit_each_size(
    pair: Array, sizes: Array, no_room: Array, zeros: Array, total: Array, found: Array
) -> None:
    for column, size in enumerate(sizes):
        count = pair.shape[1] // size
        _fit_lines(1, pair, pair, pair, zeros, size, no_room, no_room, no_room, total, count)
        for row in range(3):
            found[row, column] = total[0, row] / (count * size)


@kernel
def _fit_lines(
    part: int,
    part_rises: Array,
    part_means: Array,
    part_slopes: Array,
    part_residuals: Array,
    size: int,
    rises: Array,
    means: Array,
    slopes: Array,
    residuals: Array,
    count: int,
) -> None:
    """Fill in so many boxes from their parts; or, given no room for them, only the last total."""
    parts, middle = size // part, (size - part) / 2
    part_spread, spread = part * (part**2.0 - 1) / 12, size * (size**2.0 - 1) / 12
    xx = yy = xy = 0.0
    for box in range(count):
        first = np.uint64(box * parts)
        # Taking a line off changes no residual, and keeps the sums small at any level.
        tilt_x, tilt_y = part_rises[0, box * parts + 1], part_rises[1, box * parts + 1]
        walk_x, walk_y = -part_means[0, first], -part_means[1, first]
        level_x = level_y = moment_x = moment_y = own_xx = own_yy = own_xy = 0.0
        place = -middle
        for index in range(first, first + np.uint64(parts)):
            x, y = walk_x + part_means[0, index], walk_y + part_means[1, index]
            walk_x += part_rises[0, index] - tilt_x
            walk_y += part_rises[1, index] - tilt_y
            level_x, level_y = level_x + x, level_y + y
            moment_x, moment_y = moment_x + x * place, moment_y + y * place
            own_xx, own_yy, own_xy = own_xx + x * x, own_yy + y * y, own_xy + x * y
            place += part
        if part > 1:
            weight = part_spread / part
            for index in range(first, first + np.uint64(parts)):
                x, y = part_slopes[0, index] - tilt_x / part, part_slopes[1, index] - tilt_y / part
                moment_x, moment_y = moment_x + weight * x, moment_y + weight * y
                own_xx, own_yy = own_xx + weight * x * x, own_yy + weight * y * y
                own_xy += weight * x * y
        mean_x, mean_y = level_x * (1 / parts), level_y * (1 / parts)
        slope_x, slope_y = moment_x * (part / spread), moment_y * (part / spread)
        xx += part * (own_xx - mean_x * level_x - slope_x * moment_x)
        yy += part * (own_yy - mean_y * level_y - slope_y * moment_y)
        xy += part * (own_xy - mean_x * level_y - slope_x * moment_y)
        if rises.size:
            for row, tilt, walk, mean, slope in (
                (0, tilt_x, walk_x, mean_x, slope_x),
                (1, tilt_y, walk_y, mean_y, slope_y),
            ):
                rises[row, box] = walk + part_means[row, first] + tilt * parts
                means[row, box] = mean + part_means[row, first] + tilt * middle / part
                slopes[row, box] = slope + tilt / part
        if rises.size or box == count - 1:
            within = part_residuals[(box + 1) * parts if part > 1 else 0]
            total = residuals[box + 1 if rises.size else 0]
            total[0], total[1], total[2] = within[0] + xx, within[1] + yy, within[2] + xy
