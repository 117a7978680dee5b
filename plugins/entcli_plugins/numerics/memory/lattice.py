"""The steps of Schur's recursion, one order at a time: k³ L² for L orders of k coordinates.

`schur` describes the windows that they act on.
"""

import numpy as np

from entcli import Array, kernel, load_vector, store_vector

_SINGULAR = 1e-10
# From so many coordinates, BLAS is worth a trip through Python at each step.
_MANY = 32
# Entries of a row that are mixed at once. Rows end in as many zeros, so that none is left over.
_TILE = 32


def take_steps(
    windows: Array, covariances: Array, gains: Array, errors: Array, wants_filter: bool
) -> Array:
    """The recursion on a window for each sample. Returns their matrix polynomials."""
    samples, orders, rows, _ = windows.shape
    k, length = rows // 2, orders * rows
    # Lags and columns side by side make long rows, which are mixed in vectors.
    flat = np.zeros((samples, rows, length + _TILE))
    flat[..., :length].reshape(samples, rows, orders, rows)[:] = windows.swapaxes(1, 2)
    flat_lattices = np.zeros((samples, rows, (length + _TILE) * wants_filter))
    lattices = flat_lattices[..., :length].reshape(samples, rows, orders * wants_filter, rows)
    if wants_filter:
        lattices[:, :k, 0, :k] = lattices[:, k:, -1, k:] = np.eye(k)
    if k < _MANY:
        scratch = np.empty((5, k, k)), np.empty((k, _TILE))
        _take_small_steps(flat, flat_lattices, covariances, *scratch, gains, errors)
    else:
        for own in zip(flat, flat_lattices, covariances, gains, errors, strict=True):
            _take_large_steps(*own)
    return lattices.swapaxes(1, 2)


def _take_large_steps(
    window: Array, lattice: Array, covariance: Array, gains: Array, errors: Array
) -> None:
    """`_take_small_steps` for one sample, in products of matrices."""
    k, orders = len(covariance), len(gains)
    for step in range(orders):
        done, left = 2 * k * step, 2 * k * (orders - step)
        cross, both = window[:k, done : done + k], np.array([window[k:, :k], covariance])
        try:
            pivots = np.linalg.cholesky(both).diagonal(axis1=1, axis2=2) ** 2
        except np.linalg.LinAlgError:
            return
        if not (pivots > _SINGULAR).all():
            return
        forward, backward = np.linalg.solve(both, np.array([cross.T, cross])).swapaxes(1, 2)
        gains[step] = (forward * cross).sum(), (forward.T * window[k:, left - k : left]).sum()
        covariance -= forward @ cross.T
        errors[step] = covariance
        mixed = [(window[:k, done : done + left], window[k:, :left])]
        if lattice.size:
            mixed.append((lattice[:k, : done + 2 * k], lattice[k:, left - 2 * k : -_TILE]))
        for ahead, behind in mixed:
            predicted = forward @ behind
            behind -= backward @ ahead
            ahead -= predicted


@kernel
def _take_small_steps(
    windows: Array,
    lattices: Array,
    covariances: Array,
    matrices: Array,
    spare: Array,
    gains: Array,
    errors: Array,
) -> None:
    """Backward rows are never moved for their delay: each step reads them at a new offset."""
    k, orders = covariances.shape[1], gains.shape[1]
    columns = 2 * k
    cross, forward, backward = matrices[0], matrices[1], matrices[2]
    turned, factor = matrices[3], matrices[4]
    for sample in range(len(windows)):
        window, covariance = windows[sample], covariances[sample]
        for step in range(orders):
            left = orders - step
            for i in range(k):
                for j in range(k):
                    cross[i, j] = turned[j, i] = window[i, step * columns + j]
                    factor[i, j] = window[k + i, j]
            if not _divide(cross, factor, forward):
                break
            for i in range(k):
                for j in range(k):
                    factor[i, j] = covariance[i, j]
            if not _divide(turned, factor, backward):
                break
            plain = weighted = 0.0
            for i in range(k):
                for j in range(k):
                    plain += forward[i, j] * cross[i, j]
                    weighted += forward[i, j] * window[k + j, left * columns - k + i]
                    for inner in range(k):
                        covariance[i, j] -= forward[i, inner] * cross[j, inner]
                    errors[sample, step, i, j] = covariance[i, j]
            gains[sample, step, 0], gains[sample, step, 1] = plain, weighted
            _mix(window, step * columns, 0, left * columns, forward, backward, spare)
            if lattices.shape[2]:
                offset, count = (left - 1) * columns, (step + 1) * columns
                _mix(lattices[sample], 0, offset, count, forward, backward, spare)


@kernel
def _divide(numerator: Array, matrix: Array, quotient: Array) -> bool:
    """numerator × matrix⁻¹, by Cholesky's method in place. False if the matrix is singular."""
    k = len(matrix)
    for i in range(k):
        for j in range(i + 1):
            rest = matrix[i, j]
            for inner in range(j):
                rest -= matrix[i, inner] * matrix[j, inner]
            if i == j and not rest > _SINGULAR:
                return False
            matrix[i, j] = np.sqrt(rest) if i == j else rest / matrix[j, j]
    for row in range(k):
        for i in range(k):
            rest = numerator[row, i]
            for inner in range(i):
                rest -= matrix[i, inner] * quotient[row, inner]
            quotient[row, i] = rest / matrix[i, i]
        for i in range(k - 1, -1, -1):
            rest = quotient[row, i]
            for inner in range(i + 1, k):
                rest -= matrix[inner, i] * quotient[row, inner]
            quotient[row, i] = rest / matrix[i, i]
    return True


@kernel
def _mix(
    rows: Array, ahead: int, behind: int, count: int, forward: Array, backward: Array, spare: Array
) -> None:
    """One lattice step on `count` entries: each error loses the part that the other predicts."""
    k, length = len(forward), rows.shape[1]
    for start in range(0, count, _TILE):
        first, second = ahead + start, k * length + behind + start
        for i in range(k):
            rest = load_vector(rows, second + i * length, _TILE)
            store_vector(spare, i * _TILE, rest)
            for j in range(k):
                rest -= load_vector(rows, first + j * length, _TILE) * backward[i, j]
            store_vector(rows, second + i * length, rest)
        for i in range(k):
            rest = load_vector(rows, first + i * length, _TILE)
            for j in range(k):
                rest -= load_vector(spare, j * _TILE, _TILE) * forward[i, j]
            store_vector(rows, first + i * length, rest)
