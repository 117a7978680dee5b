"""An additive long memory, fitted to what a context model gets wrong.

The residual of a place is its symbol's indicator less the predicted probabilities. It is regressed
on the symbols at every lag, which is the memory equation with another right-hand side.
"""

import numpy as np

from entcli import Array, SymbolBatch, parallel, spans
from entcli_plugins.numerics.common.fourier import find_fast_length
from entcli_plugins.numerics.memory import toeplitz
from entcli_plugins.numerics.memory.equation import Coordinates, MemoryEquation
from entcli_plugins.numerics.pairs.counts import count_pairs_or_refuse

# Before a part of the memory is believed, its energy must exceed that of noise by this many
# standard deviations.
_SIGNIFICANCE = 2
_PIECE = 1 << 15


class ResidualMemory:
    """It listens to a sequence span by span, and is refitted now and then."""

    def __init__(self, size: int, longest: int) -> None:
        self.longest, self.order = longest, 0
        self.block = find_fast_length(max(longest, 256))
        self.frequencies = np.full(size, 1 / size)
        self._cross = np.zeros((self.block + 1, size, size), complex)
        self._filter: Array | None = None

    def listen(self, codes: Array, span: slice, probabilities: Array) -> Array:
        """What the past adds to each probability in the span. The residuals are then taken in."""
        effects = np.zeros(probabilities.shape)

        def work(piece: slice) -> Array:
            heard = self._spectra(codes, span.start + piece.start, span.start + piece.stop)
            blocks, length = heard.shape[2], piece.stop - piece.start
            if self._filter is not None:
                sums = np.fft.irfft(self._filter @ heard, axis=0)[self.block :]
                effects[piece] = sums.transpose(2, 0, 1).reshape(-1, sums.shape[1])[:length]
            own = codes[span][piece, np.newaxis]
            residuals = np.zeros((blocks * self.block, len(self.frequencies)), np.float32)
            residuals[:length] = (own == np.arange(residuals.shape[1])) - probabilities[piece]
            by_block = residuals.reshape(blocks, self.block, -1).transpose(1, 2, 0)
            return np.fft.rfft(by_block, 2 * self.block, axis=0) @ heard.conj().swapaxes(1, 2)

        pieces = spans(len(effects), self.block * max(_PIECE // self.block, 1))
        self._cross += sum(parallel(work, pieces, "long memory"))
        return effects

    def _spectra(self, codes: Array, start: int, stop: int) -> Array:
        """The centred indicators of each block and the one before, by frequency, symbol, block."""
        blocks = -((start - stop) // self.block)
        padded = np.full((blocks + 1) * self.block, -1)
        own = codes[max(start - self.block, 0) : stop]
        padded[max(self.block - start, 0) :][: len(own)] = own
        size = len(self.frequencies)
        centred = np.vstack([np.eye(size) - self.frequencies, np.zeros(size)]).astype(np.float32)
        pairs = np.lib.stride_tricks.sliding_window_view(centred[padded], 2 * self.block, axis=0)
        return np.fft.rfft(pairs[:: self.block].transpose(2, 1, 0), axis=0)

    def refit(self, past: Array) -> None:
        """Fit the memory to all that has been heard, which is `past`."""
        size = len(self.frequencies)
        lags = min(self.longest, len(past) // (10 * size))
        batch = SymbolBatch.from_lengths(past, [len(past)], alphabet=("",) * size)
        counts = count_pairs_or_refuse(batch, lags)
        seen, known = counts.symbols[0], counts.singles.sum()
        if lags < 1 or len(seen) < 2 or not counts.totals.all():
            return
        equation = MemoryEquation(counts)
        # Residuals were placed a block early, so lag r is at r + block.
        cross = np.fft.irfft(self._cross, axis=0)
        cross = np.roll(cross, -self.block, axis=0)[1 : lags + 1][:, seen][:, :, seen]
        cross *= (equation.taper / counts.totals).reshape(-1, 1, 1)
        coordinates: Coordinates = equation.coordinates
        targets = coordinates.reduce(cross.swapaxes(1, 2)[np.newaxis] / coordinates.scales)
        fitted = toeplitz.solve(equation.correlations(), targets)[0]
        if np.isnan(fitted).any():
            return
        fitted = _shrink(fitted, 1 / known)
        self.order = int(np.flatnonzero(np.r_[True, fitted.any(axis=(1, 2))])[-1])
        self.frequencies = np.zeros(size)
        self.frequencies[seen] = counts.frequencies[0]
        taps = np.zeros((2 * self.block, size, size), np.float32)
        taps[1 : lags + 1, seen[:, np.newaxis], seen] = coordinates.memory(fitted[np.newaxis])[0]
        self._filter = np.fft.rfft(taps, axis=0) if self.order else None


def _shrink(fitted: Array, noise: float) -> Array:
    """James and Stein's shrinkage, of the mean over each band of lags and of the rest apart.

    Fitting every lag freely would cost more than a weak memory gains. This keeps a smooth tail by
    its means, and drops the bands that hold only noise, so the order chooses itself.
    """
    edges = np.unique(np.geomspace(1, len(fitted) + 1, 2 * len(fitted).bit_length()).round())
    bands = []
    for band in np.split(fitted, edges[1:-1].astype(int) - 1):
        mean = band.mean(axis=0)
        bands.append(
            mean * _estimate_signal_share(np.sum(mean**2) * len(band) / noise, mean.size)
            + (band - mean)
            * _estimate_signal_share(np.sum((band - mean) ** 2) / noise, band.size - mean.size)
        )
    return np.concatenate(bands)


def _estimate_signal_share(energy: float, freedom: int) -> float:
    """The share of a χ² that is not noise."""
    is_clear = freedom and energy > freedom + _SIGNIFICANCE * np.sqrt(2 * freedom)
    return 1 - freedom / energy if is_clear else 0.0
