"""Information between real variables, from the distances to nearest neighbours.

This is the first estimator of Kraskov, Stögbauer and Grassberger, "Estimating mutual information",
with the conditions of Frenzel and Pompe, "Partial mutual information for coupling analysis of
multivariate time series":

    I(x; y | z) = ψ(k) + <ψ(n_z) − ψ(n_xz) − ψ(n_yz)>

Each n counts the points, in that subspace, that are nearer to a point than its k-th neighbour is in
the whole space; the point itself is among them.

The formula assumes that no two distances are equal. Noise far below the data's resolution makes
that so, and changes no information, since the values can still be read from the noisy ones.
"""

import math

import numpy as np

from entcli import Array, require_memory
from entcli_plugins.numerics.coupling.estimate import TOO_SHORT, Estimate, approximate_error
from entcli_plugins.numerics.neighbours.nearest import find_neighbour_distances
from entcli_plugins.numerics.neighbours.within import count_within

NOISE = 1e-9
_POINTS_A_NEIGHBOUR = 10
_BYTES_A_VALUE = 70


def estimate_from_neighbours(columns: list[Array], k: int) -> Estimate:
    """I(x; y | z) for the columns x, y and any of z, from the rows that have no gap."""
    values = len(columns) * len(columns[0])
    require_memory(_BYTES_A_VALUE * values, values, "coordinates", "use windows")
    points = np.array(columns)
    points = points.compress(~np.isnan(points).any(axis=0), axis=1)
    size = points.shape[1]
    if size <= k:
        return TOO_SHORT
    if (points[:2] == points[:2, :1]).all(axis=1).any():
        return Estimate(0.0, 0.0, 0.0, "ok")
    points = spread_points(points)
    orders = points.argsort(axis=1)
    radii = np.maximum(find_neighbour_distances(points, orders, k), np.finfo(float).tiny)
    # ψ(n) but for Euler's constant, which cancels.
    digamma = np.r_[0.0, 0.0, np.cumsum(1 / np.arange(1, size))]

    def average_digamma(axes: list[int]) -> float:
        counts = count_within(points[axes], orders[axes], radii) if axes else size
        return float(np.mean(digamma[counts] - digamma[k])) / math.log(2)

    given = list(range(2, len(points)))
    ceiling = average_digamma(given)
    headroom = average_digamma([0, *given]) + average_digamma([1, *given])
    status = "saturated" if headroom < 1 else "ok"
    status = "undersampled" if size < _POINTS_A_NEIGHBOUR * k else status
    information = ceiling - headroom
    return Estimate(information, 0.0, float(approximate_error(information, 1 / k, size)), status)


def spread_points(points: Array) -> Array:
    """Each axis on one scale, and with noise that is the same in every run."""
    scaled = np.array(list(map(_standardise, points)))
    # The noise of an axis must not depend on which of x and y was named first.
    first_difference = np.argmax(scaled[0] != scaled[1])
    if scaled[0, first_difference] > scaled[1, first_difference]:
        scaled[:2] = scaled[1::-1]
    noise = np.random.default_rng(0).random(scaled.shape)
    return scaled + noise * (NOISE * (1 + abs(scaled)))


def _standardise(values: Array) -> Array:
    """In standard deviations, unless outliers make one wider than the middle 80% of the values."""
    ordered, tenth = np.sort(values), len(values) // 10
    exponent = -np.frexp(max(-ordered[0], ordered[-1]))[1]
    low, middle, high = np.ldexp(ordered[[tenth, len(values) // 2, ~tenth]], exponent)
    centred = np.ldexp(values, exponent) - middle
    deviation = centred.std()
    return centred / (min(deviation, high - low) or deviation or 1.0)
