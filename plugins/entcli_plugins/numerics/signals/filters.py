"""Butterworth filters, run forwards and backwards so that they shift nothing in time."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from entcli import Array, DataError, kernel
from entcli_plugins.numerics.common.copying import copy_values
from entcli_plugins.numerics.signals.clock import LONGEST_STEP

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


def list_stretches(steps: Array, rate: float) -> Array:
    """The start and stop of each run of values between gaps and pauses, all evenly sampled.

    `steps` are the times from each value to the next.
    """
    steps, stretches = steps * rate, np.empty((len(steps) // 2 + 1, 2), np.int64)
    stretches = stretches[: _find_stretches(steps, stretches)]
    if not _are_even(steps, stretches):
        raise DataError(
            "it is not evenly sampled; resample it, or if only its time stamps are uneven, "
            "give the rate with `numbers --rate`"
        )
    return stretches


def filter_band(
    values: Array, stretches: Array, rate: float, band: Band, order: int, envelope: bool
) -> Array:
    """Each stretch on its own. All else is NaN, as is a stretch too short to show the band."""
    found, lengths = np.full(len(values), np.nan), stretches[:, 1] - stretches[:, 0]
    is_long = lengths >= _SHORTEST * band.response_time * rate
    stretches, lengths = stretches[is_long], lengths[is_long]
    if not len(lengths):
        return found
    paddings = np.minimum(round(_PADDING * band.response_time * rate), lengths - 1)
    edges = np.concatenate([[0], (lengths + 2 * paddings).cumsum()])
    padded, (sections, settled) = np.empty(edges[-1]), _design(band, rate, order)
    # A large offset would cost digits, and only a low pass keeps it.
    _filter(values, stretches, edges, sections, settled, settled.copy(), not band.low, padded)
    if envelope:
        _take_envelopes(padded, edges)
    _cut_padding(padded, edges, stretches, found)
    return found


def _take_envelopes(padded: Array, edges: Array) -> None:
    from scipy import fft, signal

    for start, stop in pairwise(edges.tolist()):
        wave = padded[start:stop]
        wave[:] = abs(signal.hilbert(wave, fft.next_fast_len(len(wave))))[: len(wave)]


@lru_cache
def _design(band: Band, rate: float, order: int) -> tuple[Array, Array]:
    """The second-order sections, and their state after a constant 1."""
    from scipy import signal

    if band.low and band.high < np.inf:
        sections = signal.butter(order, band, "bandpass", output="sos", fs=rate)
    else:
        edge, kind = (band.low, "highpass") if band.low else (band.high, "lowpass")
        sections = signal.butter(order, edge, kind, output="sos", fs=rate)
    return sections, signal.sosfilt_zi(sections)


@kernel
def _find_stretches(steps: Array, stretches: Array) -> int:
    """Returns the number of those with two values or more."""
    found = start = 0
    for place in range(len(steps) + 1):
        if place == len(steps) or not steps[place] <= LONGEST_STEP:
            if place > start:
                stretches[found, 0], stretches[found, 1] = start, place + 1
                found += 1
            start = place + 1
    return found


@kernel
def _are_even(steps: Array, stretches: Array) -> bool:
    """Whether the times of each lie within a step of even ones, at about the usual rate."""
    for stretch in stretches:
        own = steps[stretch[0] : stretch[1] - 1]
        mean, drift, least, most = own.sum() / len(own), 0.0, 0.0, 0.0
        for step in own:
            drift += step - mean
            least, most = min(least, drift), max(most, drift)
        if most - least > 0.9 or abs(mean - 1) > 0.5:
            return False
    return True


@kernel
def _filter(
    values: Array, stretches: Array, edges: Array, sections: Array, settled: Array, state: Array,
    keeps_offset: bool, padded: Array,
) -> None:  # fmt: skip
    """Each stretch is padded at both ends with its odd reflection."""
    for index in range(len(stretches)):
        own = values[stretches[index, 0] : stretches[index, 1]]
        wave = padded[edges[index] : edges[index + 1]]
        first, last = (len(wave) - len(own)) // 2, (len(wave) + len(own)) // 2 - 1
        for place in range(len(own)):
            wave[first + place] = own[place] - own[0]
        for place in range(1, first + 1):
            wave[first - place] = -wave[first + place]
            wave[last + place] = 2 * wave[last] - wave[last - place]
        _run_sections(wave, sections, settled, state)
        _run_sections(wave[::-1], sections, settled, state)
        for place in range(len(wave) if keeps_offset else 0):
            wave[place] += own[0]


@kernel
def _run_sections(wave: Array, sections: Array, settled: Array, state: Array) -> None:
    """In place, in the transposed direct form, as if the first value had lasted for ever."""
    for section in range(len(sections)):
        state[section, 0] = settled[section, 0] * wave[0]
        state[section, 1] = settled[section, 1] * wave[0]
    for place in range(len(wave)):
        value = wave[place]
        for section in range(len(sections)):
            taps, held = sections[section], state[section]
            given, value = value, taps[0] * value + held[0]
            held[0] = taps[1] * given + held[1] - taps[4] * value
            held[1] = taps[2] * given - taps[5] * value
        wave[place] = value


@kernel
def _cut_padding(padded: Array, edges: Array, stretches: Array, found: Array) -> None:
    for index in range(len(stretches)):
        own = found[stretches[index, 0] : stretches[index, 1]]
        first = (edges[index] + edges[index + 1] - len(own)) // 2
        copy_values(padded[first : first + len(own)], own)
