"""Information between symbols, from the counts of their combinations.

    I(x; y | z) = H(x z) + H(y z) − H(x y z) − H(z)

Each entropy has Miller and Madow's correction, which goes by the combinations that occur.
"""

import math

import numpy as np

from entcli import Array, kernel, parallel, spans
from entcli_plugins.numerics.coupling.estimate import TOO_SHORT, Estimate, approximate_error
from entcli_plugins.numerics.memory.equation import PAIRS_A_CELL

_LARGEST_TABLE = 1 << 16
_PIECE = 1 << 20
# Neighbouring rows go to different copies of the table, so that no count waits for the last.
_COPIES = 4


def estimate_from_counts(columns: list[Array], sizes: list[int]) -> Estimate:
    """I(x; y | z) for the columns x, y and any of z, each of codes below its size, or gaps."""
    is_small = math.prod(sizes) <= _LARGEST_TABLE
    x, y, z, counts = _count_in_table(columns, sizes) if is_small else _count_by_sorting(columns)
    if not (total := int(counts.sum())):
        return TOO_SHORT
    xz, yz, z_alone = (_add_up(counts, keys) for keys in (z * sizes[0] + x, z * sizes[1] + y, z))
    # The sum is exactly rounded, so that neither the order of the codes nor that of x and y shows.
    terms = [each * np.log2(each) for each in (counts, z_alone, xz, yz)]
    plain = math.fsum(np.concatenate([terms[0], terms[1], -terms[2], -terms[3]]).tolist()) / total
    freedom = len(counts) + len(z_alone) - len(xz) - len(yz)
    bias = freedom / (2 * total * math.log(2))
    cells = len(_add_up(counts, x)) * len(_add_up(counts, y)) * len(z_alone)
    error = float(approximate_error(plain - bias, abs(freedom) / (2 * total), total))
    status = "undersampled" if total < PAIRS_A_CELL * cells else "ok"
    return Estimate(plain - bias, bias, error, status)


def _add_up(counts: Array, keys: Array) -> Array:
    """The sum of the counts for each key that occurs."""
    if keys.max() > _LARGEST_TABLE:
        keys = np.unique(keys, return_inverse=True)[1]
    sums = np.bincount(keys, counts)
    return sums[sums > 0]


def _count_in_table(columns: list[Array], sizes: list[int]) -> tuple[Array, Array, Array, Array]:
    """The x, y and z of each combination that occurs, and its count."""
    cells = math.prod(sizes)

    def count(span: slice) -> Array:
        # The last cell takes the rows with a gap.
        table = np.zeros((_COPIES, cells + 1), np.int32)
        own = np.zeros(span.stop - span.start, np.min_scalar_type(cells))
        for column, size in zip(columns, sizes, strict=True):
            _append_digits(column[span], size, cells, own)
        _count_cells(own, table)
        return table[:, :cells].sum(axis=0)

    pieces = spans(len(columns[0]), _PIECE)
    table = sum(parallel(count, pieces, "counting"), np.zeros(cells, np.int64))
    table = table.reshape(*sizes[:2], math.prod(sizes[2:]))
    x, y, z = table.nonzero()
    return x, y, z, table[x, y, z]


@kernel
def _append_digits(codes: Array, base: int, void: int, cells: Array) -> None:
    narrow = cells.dtype.type
    for row in range(len(cells)):
        is_void = (codes[row] < 0) | (cells[row] == narrow(void))
        cells[row] = narrow(void) if is_void else narrow(cells[row] * base + codes[row])


@kernel
def _count_cells(cells: Array, table: Array) -> None:
    for turn in range(len(cells) // _COPIES):
        for copy in range(_COPIES):
            table[copy, cells[turn * _COPIES + copy]] += 1
    for cell in cells[len(cells) // _COPIES * _COPIES :]:
        table[0, cell] += 1


def _count_by_sorting(columns: list[Array]) -> tuple[Array, Array, Array, Array]:
    """The same, where the combinations that could occur are too many for a table."""
    is_whole = np.logical_and.reduce([column >= 0 for column in columns])
    x, y, *given = (column[is_whole] for column in columns)
    z = _number_rows(given, len(x))
    _, firsts, counts = np.unique(
        _number_rows([z, x, y], len(x)), return_index=True, return_counts=True
    )
    return x[firsts], y[firsts], np.unique(z[firsts], return_inverse=True)[1], counts


def _number_rows(columns: list[Array], rows: int) -> Array:
    """Equal rows get equal numbers, which are renumbered whenever they would overflow."""
    numbers = np.zeros(rows, np.int64)
    for column in columns:
        size = int(column.max(initial=0)) + 1
        if (int(numbers.max(initial=0)) + 1) * size >= 2**63:
            numbers = np.unique(numbers, return_inverse=True)[1]
        numbers = numbers * size + column
    return numbers
