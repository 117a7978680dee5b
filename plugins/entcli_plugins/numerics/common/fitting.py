"""Straight lines through many curves at once."""

import numpy as np

from entcli import Array


def fit_lines(x: Array, y: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Weighted least squares along the last axis: slope, intercept and the slope's standard error.

    Points of weight 0 are left out, whatever they hold. The error is from the scatter about the
    line. A line needs two points and its error three; otherwise they are NaN.
    """
    used = weights > 0
    x, y = np.where(used, x, 0), np.where(used, y, 0)

    def total(terms: Array) -> Array:
        # In strict order, so that points of no weight at the end change no digit.
        return (weights * terms).cumsum(axis=-1)[..., -1:]

    points = used.sum(axis=-1, keepdims=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        x_mean, y_mean = total(x) / total(used), total(y) / total(used)
        spread = np.where(points > 1, total((x - x_mean) ** 2), np.nan)
        slope = total((x - x_mean) * (y - y_mean)) / spread
        scatter = total((y - y_mean - slope * (x - x_mean)) ** 2) / (points - 2)
        error = np.where(points > 2, np.sqrt(scatter / spread), np.nan)
    return slope[..., 0], (y_mean - slope * x_mean)[..., 0], error[..., 0]


def find_fit_range(x: Array, used: Array) -> tuple[Array, Array]:
    """The least and the greatest x that was used; NaN if none was."""
    masked = np.where(used, x, np.nan)
    return np.fmin.reduce(masked, axis=-1), np.fmax.reduce(masked, axis=-1)
