"""The autocovariance of series with gaps, by Fourier transforms of blocks."""

from dataclasses import dataclass

import numpy as np

from entcli import Array, SeriesBatch, parallel, require_memory, spans
from entcli_plugins.numerics.common.fourier import find_fast_length


@dataclass(frozen=True)
class LagSums:
    """`sums[s, i, j, r]` adds up x_t^i x_t+r^j over the pairs of a record that touch no gap.

    Values are measured from `origins[s]`, which spares the sums a large offset.
    """

    sums: Array
    origins: Array
    pooled: bool

    def __add__(self, other: "LagSums") -> "LagSums":
        sums, origins = np.r_[self.sums, other.sums], np.r_[self.origins, other.origins]
        return LagSums(sums, origins, self.pooled).total()

    def total(self) -> "LagSums":
        """The records added one after another, so that the rounding is always the same."""
        origin = self.origins[[np.argmax(self.sums[:, 0, 0, 0] > 0)]]
        sums = _shift_origin(self.sums, origin - self.origins).cumsum(axis=0)[-1:]
        return LagSums(sums, origin, self.pooled)

    def covariances(self) -> Array:
        """By sample and lag, from 0, about the mean of the whole sample; NaN without pairs."""
        sums = (self.total() if self.pooled else self).sums
        with np.errstate(invalid="ignore", divide="ignore"):
            centred = _shift_origin(sums, sums[:, 1, 0, 0] / sums[:, 0, 0, 0])
            return np.where(sums[:, 0, 0] > 0, centred[:, 1, 1] / sums[:, 0, 0], np.nan)


def sum_lagged_products(records: SeriesBatch, lags: int) -> LagSums:
    require_memory(100.0 * len(records) * lags, lags, "lags", "ask for fewer")
    sums = np.zeros((len(records), 2, 2, lags + 1))
    origins = np.zeros(len(records))
    for indices, rows in records.split_by_length():
        if rows.size:
            known = ~np.isnan(rows)
            first = np.nan_to_num(rows[np.arange(len(rows)), known.argmax(axis=1)])
            reach = min(lags, rows.shape[1] - 1)
            planes = np.stack([known, np.nan_to_num(rows - first[:, np.newaxis])], axis=1)
            sums[indices, ..., : reach + 1], origins[indices] = _correlate(planes, reach), first
    sums[:, 0, 0] = np.rint(sums[:, 0, 0])
    return LagSums(sums, origins, records.pooled)


def _correlate(planes: Array, lags: int) -> Array:
    block = find_fast_length(max(lags, min(planes.shape[2], 1024)))

    def cross_spectra(span: slice) -> Array:
        blocks = -((span.start - span.stop) // block)
        own = np.zeros((*planes.shape[:2], blocks + 1, block))
        values = planes[..., span.start : span.start + (blocks + 1) * block]
        own.reshape(*planes.shape[:2], -1)[..., : values.shape[2]] = values
        spectra = np.fft.rfft(own, 2 * block)
        # The next block is half a period on, which changes the sign of every other frequency.
        later = spectra[:, :, :-1] + spectra[:, :, 1:] * (-1) ** np.arange(block + 1)
        return (spectra[:, :, np.newaxis, :-1].conj() * later[:, np.newaxis]).sum(axis=3)

    pieces = spans(planes.shape[2], block * max((1 << 16) // block, 4))
    return np.fft.irfft(sum(parallel(cross_spectra, pieces, "correlating")))[..., : lags + 1]


def _shift_origin(sums: Array, shifts: Array) -> Array:
    """The sums for x − shift."""
    shifted, shift = sums.copy(), shifts[:, np.newaxis, np.newaxis]
    shifted[:, 1] -= shift * shifted[:, 0]
    shifted[:, :, 1] -= shift * shifted[:, :, 0]
    return shifted
