"""Welch's power spectrum: the mean periodogram of segments that overlap by half.

Each segment is taken about its own mean, under a Hann taper. A record shorter than a segment
has a taper of its own length and is padded with zeros, so all records have the same frequencies.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from entcli import GAP, Array, DataError, Series, Symbols, kernel, parallel, spans

_VALUES_A_PIECE, _VALUES_IN_CACHE = 1 << 17, 1 << 12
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
    step, taper = length - length // 2, _make_taper(length)

    def measure(span: slice) -> Array:
        own = record.values[span.start * step : (span.stop - 1) * step + length]
        if isinstance(record, Series):
            return _sum_signals([own[np.newaxis]], step, taper, segment)
        found = _sum_signals(_make_indicators(own), step, taper, segment)
        found[:, :-1] /= 2
        return found

    pieces = spans((len(record) - length) // step + 1, _VALUES_A_PIECE // segment)
    sums = sum(parallel(measure, pieces, "spectra"), sums)
    return Periodograms(sums, segment, length if sums[:, -1].any() else 0)


def _make_indicators(codes: Array) -> Iterator[Array]:
    """A row of 0, 1 and gaps for each symbol that occurs, a few rows at a time."""
    symbols, ones = np.flatnonzero(np.bincount(codes + np.intp(1))[1:]), np.ones(len(codes))
    ones[codes == GAP] = np.nan
    for span in spans(len(symbols), _VALUES_IN_CACHE // len(codes)):
        yield (codes == symbols[span, np.newaxis]) * ones


def _sum_signals(groups: Iterable[Array], step: int, taper: Array, segment: int) -> Array:
    """The signals are the rows of the groups, and all have the same gaps."""
    sums = np.zeros((2, segment // 2 + 2))
    for signals in groups:
        count = (signals.shape[1] - len(taper)) // step + 1
        tapered, kinds = np.empty((len(signals), count, segment)), np.empty(count, np.int64)
        _taper_segments(signals, step, taper, tapered, kinds, sums)
        with np.errstate(over="ignore", invalid="ignore"):
            _add_powers(np.fft.rfft(tapered), kinds, sums)
    return sums


@lru_cache(maxsize=4)
def _make_taper(length: int) -> Array:
    return np.hanning(length + 1)[:-1]


@kernel
def _taper_segments(
    signals: Array, step: int, taper: Array, tapered: Array, kinds: Array, sums: Array
) -> None:
    """Also gives each segment its kind, and each kind its squares of the taper."""
    sums[:, -1], whole = 0, _sum_squares(taper, taper)
    for index in range(len(kinds)):
        own, known = signals[0, index * step :], 0
        for place in range(len(taper)):
            known += not np.isnan(own[place])
        kinds[index] = _WHOLE if known == len(taper) else _BROKEN
        if known > 1:
            sums[kinds[index], -1] += whole if known == len(taper) else _sum_squares(taper, own)
        for row in range(len(signals)):
            _taper_segment(signals[row, index * step :], known, taper, tapered[row, index])


@kernel
def _sum_squares(taper: Array, values: Array) -> float:
    total = 0.0
    for place in range(len(taper)):
        total += 0.0 if np.isnan(values[place]) else taper[place] ** 2
    return total


@kernel
def _taper_segment(values: Array, known: int, taper: Array, tapered: Array) -> None:
    # Measuring from one of the values makes a constant exactly 0, and spares the digits.
    first = 0
    while known and np.isnan(values[first]):
        first += 1
    origin, total, quarter = values[first], 0.0, len(taper) // 4
    for place in range(len(taper)):
        tapered[place] = 0.0 if np.isnan(values[place]) else values[place] - origin
    # Four at a time, so that few additions wait for each other.
    for place in range(quarter):
        four = tapered[4 * place :]
        total += (four[0] + four[1]) + (four[2] + four[3])
    mean = (total + tapered[4 * quarter : len(taper)].sum()) / max(known, 1)
    for place in range(len(taper)):
        tapered[place] = 0.0 if np.isnan(values[place]) else (tapered[place] - mean) * taper[place]
    tapered[len(taper) :] = 0


@kernel
def _add_powers(spectra: Array, kinds: Array, sums: Array) -> None:
    for signal in spectra:
        for index in range(len(kinds)):
            spectrum, total = signal[index], sums[kinds[index]]
            for place in range(len(spectrum)):
                total[place] += spectrum[place].real ** 2 + spectrum[place].imag ** 2
