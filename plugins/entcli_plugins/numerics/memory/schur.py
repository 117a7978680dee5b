"""Linear prediction at every order at once: the block Toeplitz system of a stationary sequence.

The sequence is a vector of k values with unit covariance, and `correlations[r - 1][i, j]` is the
mean of (value i now) × (value j, r steps before). Schur's recursion goes from the best predictor
of one order to the next through a lattice step, which mixes the forward and backward prediction
errors. The steps of a run of orders multiply into one matrix polynomial, so the second half of a
run can be prepared from the first with Fourier transforms: k³ L log² L in all, instead of k³ L².

The `window` of a run of n orders has shape (n, 2k, 2k). Its rows are the forward and then
the backward errors. Its first k columns are their correlations with the sequence at the n lags to
come; the others carry the weights of `sum_explained` through the same filters.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from entcli import Array, Task, kernel, parallel, progress, spans
from entcli_plugins.numerics.common.fourier import find_fast_length, multiply_matrices

_SINGULAR = 1e-10
# Orders × k up to which the plain recursion is faster: for a whole sample, and for part of one.
_PLAIN_WHOLE = 512
_PLAIN_PART = 256


def sum_explained(correlations: Array, weights: Array, orders: Array) -> tuple[Array, Array]:
    """Σ_r ⟨F_L(r), C(r)⟩ and Σ_r ⟨F_L(r), W(r)⟩, where F_L is the predictor of order L.

    Takes arrays by sample and lag, and gives one by sample, L − 1 and the two sums. They are NaN
    past each sample's order, and from the first order whose system is singular. Also gives the
    covariance of the prediction's error, by sample and L − 1, wherever the sums are not NaN.
    """
    samples, lags, k, _ = correlations.shape
    gains, errors = np.full((samples, lags, 2), np.nan), np.empty(correlations.shape)
    plain = orders * k <= _PLAIN_WHOLE
    for order in set(orders[plain].tolist()) - {0}:
        alike = np.flatnonzero(orders == order)
        window = _make_window(correlations[alike, :order], weights[alike, :order])
        found, left = np.full((len(alike), order, 2), np.nan), np.empty((len(alike), order, k, k))
        _recur(window, np.tile(np.eye(k), (len(alike), 1, 1)), found, left, False)
        gains[alike, :order], errors[alike, :order] = found, left
    for sample in np.flatnonzero(~plain):
        own = np.s_[sample : sample + 1, : orders[sample]]
        with progress("solving the memory equation", orders[sample]) as task:
            run = _Halving(np.eye(k)[np.newaxis], gains[own][0], errors[own][0], task)
            run.through(_make_window(correlations[own], weights[own])[0], False)
    return gains.cumsum(axis=1), errors


def _make_window(correlations: Array, weights: Array) -> Array:
    samples, lags, k, _ = correlations.shape
    window = np.zeros((samples, lags, 2 * k, 2 * k))
    window[:, :, :k, :k] = correlations
    window[:, 0, k:, :k] = np.eye(k)
    window[:, 1:, k:, :k] = correlations[:, :-1]
    # A filter convolves, so what is to be summed against its coefficients runs backwards.
    backwards = weights[:, ::-1].swapaxes(2, 3)
    window[:, :-1, :k, k:] = backwards[:, 1:]
    window[:, :, k:, k:] = backwards
    return window


@dataclass
class _Halving:
    """The state of one sample: its forward error's covariance, and the orders still to fill."""

    covariance: Array
    gains: Array
    errors: Array
    task: Task

    def through(self, window: Array, wants_filter: bool) -> Array | None:
        """Take a run of orders. Return its matrix polynomial; None if unwanted or singular."""
        orders, k = len(window), window.shape[1] // 2
        if orders <= max(_PLAIN_PART // k, 1):
            gains, self.gains = self.gains[np.newaxis, :orders], self.gains[orders:]
            errors, self.errors = self.errors[np.newaxis, :orders], self.errors[orders:]
            lattice = _recur(window[np.newaxis], self.covariance, gains, errors, wants_filter)
            self.task.done += orders
            return None if np.isnan(gains[0, -1, 0]) or not wants_filter else lattice[0]
        half, size = orders // 2, find_fast_length(orders)
        first = self.through(
            np.concatenate([window[:half, :, :k], window[-half:, :, k:]], axis=2), True
        )
        if first is None:
            return None
        # Between two steps, the backward error is delayed by one.
        delayed = np.zeros((half + 1, 2 * k, 2 * k))
        delayed[:-1, :k], delayed[1:, k:] = first[:, :k], first[:, k:]
        spectrum = _transform(delayed, size)
        del first, delayed
        rest = _multiply(spectrum, _transform(window, size), size)[half:orders]
        second = self.through(rest, wants_filter)
        return (
            None if second is None else _multiply(_transform(second, size), spectrum, size)[:orders]
        )


def _transform(polynomial: Array, size: int) -> Array:
    """By row, column and frequency."""
    padded = np.zeros((*polynomial.shape[1:], size))
    padded[..., : len(polynomial)] = polynomial.transpose(1, 2, 0)
    spectrum = np.empty((*padded.shape[:2], size // 2 + 1), complex)
    _apply_by_rows(lambda rows: np.fft.rfft(padded[rows], out=spectrum[rows]), padded)
    return spectrum


def _multiply(first: Array, second: Array, size: int) -> Array:
    """The polynomial whose spectrum is the product of two."""
    product = np.empty((len(first), second.shape[1], size))
    _apply_by_rows(
        lambda rows: np.fft.irfft(multiply_matrices(first[rows], second), size, out=product[rows]),
        product,
    )
    return product.transpose(2, 0, 1)


def _apply_by_rows(work: Callable[[slice], object], array: Array) -> None:
    """Large transforms take the forward rows on one thread and the backward on another."""
    list(parallel(work, spans(len(array), len(array) // (2 if array.size > 1 << 15 else 1))))


def _recur(
    windows: Array, covariances: Array, gains: Array, errors: Array, wants_filter: bool
) -> Array:
    """The plain recursion on a window for each sample. Returns their matrix polynomials."""
    samples, orders, rows, _ = windows.shape
    k = rows // 2
    # Lags and columns side by side make long rows, which the kernel mixes in vectors.
    flat = np.ascontiguousarray(windows.swapaxes(1, 2)).reshape(samples, rows, -1)
    lattices = np.zeros((samples, rows, orders * wants_filter, rows))
    if wants_filter:
        lattices[:, :k, 0, :k] = lattices[:, k:, -1, k:] = np.eye(k)
    scratch = np.empty((5, k, k)), np.empty((k, orders * rows))
    flat_lattices = lattices.reshape(samples, rows, orders * wants_filter * rows)
    _take_steps(flat, flat_lattices, covariances, *scratch, gains, errors)
    return lattices.swapaxes(1, 2)


@kernel
def _take_steps(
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
    k = len(forward)
    for i in range(k):
        old, kept = rows[k + i, behind:], spare[i]
        for index in range(count):
            kept[index] = old[index]
    for i in range(k):
        for j in range(k):
            _subtract(rows[k + i, behind:], backward[i, j], rows[j, ahead:], count)
    for i in range(k):
        for j in range(k):
            _subtract(rows[i, ahead:], forward[i, j], spare[j], count)


@kernel
def _subtract(row: Array, factor: float, other: Array, count: int) -> None:
    for index in range(count):
        row[index] -= factor * other[index]
