"""Butterworth filters, run forwards and backwards so that they shift nothing in time."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from entcli import Array, DataError, Series
from entcli_plugins.numerics.signals.clock import LONGEST_STEP, list_steps

# In units of a band's `response_time`: how far a stretch is extended, and the least it must last.
_PADDING = 6
_SHORTEST = 2


class Band(NamedTuple):
    """In hertz. `low` is 0 for a low pass, and `high` infinite for a high pass."""

    low: float
    high: float

    @property
    def response_time(self) -> float:
        """The filter rings for a few times this many seconds."""
        return 1 / min(self.low or np.inf, self.high - self.low)


def list_stretches(series: Series, rate: float) -> list[slice]:
    """The runs of values between gaps and pauses. Each has to be evenly sampled."""
    steps = list_steps(series) * rate
    edges = np.r_[0, np.flatnonzero(~(steps <= LONGEST_STEP)) + 1, len(series)]
    stretches = [slice(a, b) for a, b in pairwise(edges.tolist()) if b > a + 1]
    for stretch in stretches:
        own = steps[stretch.start : stretch.stop - 1]
        if np.ptp(np.r_[0, (own - own.mean()).cumsum()]) > 0.9 or abs(own.mean() - 1) > 0.5:
            raise DataError(
                "it is not evenly sampled; resample it, or if only its time stamps are uneven, "
                "give the rate with `numbers --rate`"
            )
    return stretches


def filter_band(values: Array, rate: float, band: Band, order: int, envelope: bool) -> Array:
    """One stretch without gaps. It is all NaN if it is too short to show the band."""
    from scipy import fft, signal

    if len(values) < _SHORTEST * band.response_time * rate:
        return np.full(len(values), np.nan)
    padding = min(round(_PADDING * band.response_time * rate), len(values) - 1)
    # A large offset would cost digits, and only a low pass keeps it.
    padded = np.pad(values - values[0], padding, "reflect", reflect_type="odd")
    found = signal.sosfiltfilt(_design(band, rate, order), padded, padtype=None)
    found += 0 if band.low else values[0]
    if envelope:
        found = abs(signal.hilbert(found, fft.next_fast_len(len(found))))
    return found[padding : padding + len(values)]


@lru_cache
def _design(band: Band, rate: float, order: int) -> Array:
    from scipy import signal

    if band.low and band.high < np.inf:
        return signal.butter(order, band, "bandpass", output="sos", fs=rate)
    edge, kind = (band.low, "highpass") if band.low else (band.high, "lowpass")
    return signal.butter(order, edge, kind, output="sos", fs=rate)
