from typing import Annotated

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from entcli import Array, Columns, Option, SeriesBatch, estimator, statuses
from entcli_plugins.numerics.common.deviations import centre, compute_deviations
from entcli_plugins.numerics.symbols.frequencies import compute_entropy


@estimator(units={"spectral": "bits"})
def spectral(
    records: SeriesBatch,
    segment: Annotated[
        int | None,
        Option("Welch's mean over Hann segments of this length, half overlapping.", min=2),
    ] = None,
) -> Columns:
    """Spectral entropy: that of the shares of power at each frequency.

    The spectrum is the one-sided periodogram about the mean, and `normalised` is over log₂ of its
    number of frequencies. A gap adds nothing to it, which spreads some power; with --segment, the
    segments that touch a gap are left out.

    Example: seq 1000 | awk '{print sin($1 / 5)}' | entcli spectral --segment 256
    """
    values, frequencies = np.full((2, len(records)), np.nan)
    for indices, rows in records.split_by_length():
        if rows.shape[1] >= (length := segment or max(rows.shape[1], 2)):
            # In units of the deviation, the squares stay in range.
            spread = compute_deviations(rows, 0)
            units = np.where(spread > 0, spread, 1)
            power, has_values = (
                _average_segments(rows / units[:, np.newaxis], length)
                if segment
                else _compute_periodogram(rows, units)
            )
            # Each frequency but 0 and the highest stands for its negative too.
            power[:, 1 : (length + 1) // 2] *= 2
            total = power.sum(axis=1, keepdims=True)
            found = compute_entropy(power / np.where(total > 0, total, 1))
            values[indices], frequencies[indices] = (
                np.where(has_values, found, np.nan),
                power.shape[1],
            )
    status = statuses(
        (np.isnan(values), "too short"), ((records.count_gaps() > 0) & (not segment), "gaps")
    )
    return {"spectral": values, "normalised": values / np.log2(frequencies), "status": status}


def _compute_periodogram(rows: Array, units: Array) -> tuple[Array, Array]:
    spectrum = np.fft.rfft(centre(rows, units, gap=0.0))
    return spectrum.real**2 + spectrum.imag**2, np.count_nonzero(~np.isnan(rows), axis=1) > 1


def _average_segments(rows: Array, length: int) -> tuple[Array, Array]:
    segments = sliding_window_view(rows, length, axis=1)[:, :: length - length // 2]
    segments = segments - segments[..., :1]
    segments -= segments.mean(axis=2, keepdims=True)
    spectra = np.fft.rfft(np.nan_to_num(segments) * np.hanning(length + 1)[:-1])
    return (spectra.real**2 + spectra.imag**2).sum(axis=1), ~np.isnan(segments[..., 0]).all(axis=1)
