"""The memory function of samples, from their counts."""

import numpy as np

from entcli import Array, statuses
from entcli_plugins.numerics.fluctuations.window_sums import WindowSums
from entcli_plugins.numerics.memory import toeplitz
from entcli_plugins.numerics.memory.equation import MemoryEquation, sum_weak_series
from entcli_plugins.numerics.pairs.counts import PairCounts

# Past this share of variance explained by chance alone, the system is all but singular.
_SINGULAR_NOISE = 0.5


def solve_memory(
    pairs: PairCounts, order: int, terms: int | None, windows: WindowSums | None
) -> tuple[Array, Array]:
    """The memory in k coordinates, by sample and lag, and each sample's status.

    If no sample has a memory, there is only one lag of NaN.
    """
    samples, k = len(pairs.singles), max(pairs.singles.shape[1] - 1, 0)
    equation = MemoryEquation(pairs)
    has_order = pairs.lags == order and pairs.singles.size
    solvable = equation.noise[:, -1] < _SINGULAR_NOISE if has_order else np.zeros(samples, bool)
    if not solvable.any():
        return np.full((samples, 1, k, k), np.nan), np.full(samples, "order too high", object)
    predictors = np.full((samples, order, k, k), np.nan)
    if k:
        correlations = equation.correlations()
        if windows:
            # The correlation is the second difference of D, and D(0) = 0.
            variances = np.pad(windows.variances(), [(0, 0), (1, 0)])
            normalised = np.diff(variances, 2) / (2 * variances[:, 1:2]) * equation.taper
            correlations = normalised[..., np.newaxis, np.newaxis]
        own = solvable if terms else solvable & (equation.find_last_regular_lag() >= order)
        if own.any():
            known = correlations[own]
            predictors[own] = (
                sum_weak_series(known, terms) if terms else toeplitz.solve(known, known)
            )
    status = statuses(
        (~solvable, "order too high"),
        (np.isnan(predictors).any(axis=(1, 2, 3)), "diverges" if terms else "singular"),
        (equation.estimable_order < order, "undersampled"),
    )
    return predictors, status
