"""Welch's power spectrum: the mean periodogram of segments that overlap by half.

Each segment is taken about its own mean, under a Hann taper. A record shorter than a segment
has a taper of its own length and is padded with zeros, so all records have the same frequencies.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from entcli import GAP, Array, DataError, Series, Symbols, parallel, spans
from entcli_plugins.numerics.spectra.entropy import cut_segments

_VALUES_A_PIECE = 1 << 18
_RATE_TOLERANCE = 1e-3
_WHOLE, _BROKEN = range(2)


@dataclass(frozen=True)
class Periodograms:
    """Sums over the whole segments, and over those that touch a gap: a row for each kind.

    A row of `sums` has the power at each frequency, and then the squares of the taper over the
    known values. `longest` is the length of the longest taper, and `rate` is in values a second.
    """

    sums: Array
    segment: int
    longest: int
    rate: float = 1.0
    is_uneven: bool = False

    def __add__(self, other: "Periodograms") -> "Periodograms":
        if not self.longest or not other.longest:
            return self if self.longest else other
        if self.segment != other.segment or abs(self.rate / other.rate - 1) > _RATE_TOLERANCE:
            raise DataError(
                f"its records have {self.rate:g} and {other.rate:g} values a second, so their "
                "frequencies differ; pool those of one rate"
            )
        longest, is_uneven = max(self.longest, other.longest), self.is_uneven or other.is_uneven
        return Periodograms(self.sums + other.sums, self.segment, longest, self.rate, is_uneven)

    @property
    def needs_gaps(self) -> bool:
        """A gap spreads power over all frequencies, so such segments count only if most are so."""
        return bool(self.sums[_WHOLE, -1] < self.sums[_BROKEN, -1])

    def compute_density(self) -> Array:
        """At each frequency from 0 to half the rate, without the share of its negative."""
        total = self.sums.sum(axis=0) if self.needs_gaps else self.sums[_WHOLE]
        return total[:-1] / (total[-1] * self.rate or np.nan)


def sum_periodograms(record: Symbols | Series, segment: int) -> Periodograms:
    """For symbols, half the sum over each one's series of 0 and 1: for two, that of either."""
    sums, length = np.zeros((2, segment // 2 + 2)), min(len(record), segment)
    if length < 2:
        return Periodograms(sums, segment, 0)
    segments = cut_segments(record.values, length)

    def measure(span: slice) -> Array:
        rows = segments[span]
        if isinstance(record, Series):
            return _sum_rows([rows], ~np.isnan(rows), segment)
        codes = np.flatnonzero(np.bincount(rows.ravel() + np.intp(1))[1:])
        found = _sum_rows((rows == code for code in codes.tolist()), rows != GAP, segment)
        found[:, :-1] /= 2
        return found

    sums = sum(parallel(measure, spans(len(segments), _VALUES_A_PIECE // segment), "spectra"), sums)
    return Periodograms(sums, segment, length if sums[:, -1].any() else 0)


def _sum_rows(signals: Iterable[Array], is_known: Array, segment: int) -> Array:
    taper, counts = _make_taper(is_known.shape[1]), is_known.sum(axis=1)
    is_whole = counts == len(taper)
    weights = taper if is_whole.all() else taper * (is_known & (counts > 1)[:, np.newaxis])
    power = np.zeros((len(is_known), segment // 2 + 2))
    power[:, -1] = (weights**2).sum(axis=-1)
    firsts = np.arange(len(is_known)), is_known.argmax(axis=1)
    for rows in signals:
        with np.errstate(over="ignore", invalid="ignore"):
            # Measuring from one of the values makes a constant exactly 0, and spares the digits.
            centred = np.subtract(rows, rows[firsts][:, np.newaxis], dtype=float)
            if not is_whole.all():
                centred[~is_known] = 0
            centred -= (centred.sum(axis=1) / np.maximum(counts, 1))[:, np.newaxis]
            centred *= weights
            spectra = np.fft.rfft(centred, segment)
            power[:, :-1] += spectra.real**2 + spectra.imag**2
    return np.array([power[is_whole].sum(axis=0), power[~is_whole].sum(axis=0)])


@lru_cache(maxsize=4)
def _make_taper(length: int) -> Array:
    return np.hanning(length + 1)[:-1]
