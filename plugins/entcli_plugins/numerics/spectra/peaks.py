"""The highest peak of each spectrum, and the level around it."""

import numpy as np

from entcli import Array

# The background is taken within this fraction of a peak's frequency, or else so many bins.
_BACKGROUND_SHARE = 1 / 3
_LEAST_BINS = 10


def find_peaks(densities: Array, is_wanted: Array) -> tuple[Array, Array]:
    """By row, the highest wanted bin that tops its neighbours, and the peak's position in bins.

    The position is NaN if there is no peak. Under a Hann taper a line has nearly the shape of a
    Gaussian, so a parabola through the logarithms of three bins places it to a fiftieth of one.
    """
    mirrored, rows = np.pad(densities, [(0, 0), (1, 1)], "reflect"), np.arange(len(densities))
    is_peak = is_wanted & (densities > mirrored[:, :-2]) & (densities >= mirrored[:, 2:])
    peaks = np.where(is_peak, densities, -1).argmax(axis=1)
    with np.errstate(all="ignore"):
        sides = mirrored[rows, [peaks, peaks + 2]] / densities[rows, peaks]
        before, after = np.log(np.maximum(sides, 1e-20))
        offsets = np.where(before + after, (before - after) / (2 * (before + after)), 0)
    return peaks, np.where(is_peak[rows, peaks], peaks + offsets, np.nan)


def find_backgrounds(densities: Array, peaks: Array, oversampling: Array) -> Array:
    """The median around each peak. A padded record has `oversampling` bins for each of its own."""
    reaches = np.rint(np.maximum(peaks * _BACKGROUND_SHARE, _LEAST_BINS * oversampling))
    bins, rows = np.arange(1, densities.shape[1]), np.arange(len(densities))
    is_near = abs(bins - peaks[:, np.newaxis]) <= reaches[:, np.newaxis]
    ordered, counts = np.sort(np.where(is_near, densities[:, 1:], np.inf)), is_near.sum(axis=1)
    return ordered[rows, (counts - 1) // 2] / 2 + ordered[rows, counts // 2] / 2
