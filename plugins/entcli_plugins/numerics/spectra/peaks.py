"""The highest peak of a spectrum, and the level about it."""

import numpy as np

from entcli import Array

# The background is taken within this share of a peak's frequency, or else so many bins.
_BACKGROUND_SHARE = 1 / 3
_LEAST_BINS = 10


def find_peak(density: Array, is_wanted: Array) -> tuple[int, float] | None:
    """The wanted bin that is highest of those above their neighbours, and where its peak lies.

    Under a Hann taper a line has nearly the shape of a Gaussian, so a parabola through the
    logarithms of three bins places it to within a fiftieth of one.
    """
    mirrored = np.pad(density, 1, "reflect")
    is_peak = is_wanted & (density > mirrored[:-2]) & (density >= mirrored[2:])
    if not is_peak.any():
        return None
    peak = int(np.where(is_peak, density, -1).argmax())
    before, _, after = np.log(np.maximum(mirrored[peak : peak + 3] / density[peak], 1e-20))
    return peak, peak + ((before - after) / (2 * (before + after)) if before + after else 0.0)


def find_background(density: Array, peak: int, oversampling: float) -> float:
    """The median about the peak. A padded record has `oversampling` bins for each of its own."""
    reach = round(max(peak * _BACKGROUND_SHARE, _LEAST_BINS * oversampling))
    return float(np.median(density[max(peak - reach, 1) : peak + reach + 1]))
