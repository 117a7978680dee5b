"""Rows with the spectrum of a series and random phases."""

from functools import cache

import numpy as np

from entcli import Array, DataError, Generators
from entcli_plugins.numerics.surrogates.circle import close_circle, fit_model
from entcli_plugins.numerics.surrogates.fourier import Draw
from entcli_plugins.numerics.surrogates.grid import find_grid
from entcli_plugins.numerics.surrogates.values import rescale

# Equally spaced angles make as exact a test as all angles do, and can be looked up.
_ANGLES = 1 << 12


def prepare_random_phases(values: Array, rng: "np.random.Generator") -> Draw:
    scaled, mean, exponent = rescale(values)
    deviations, grid = scaled - mean, find_grid(scaled)
    model, gaps = fit_model(deviations), np.flatnonzero(np.isnan(values))
    circle = close_circle(deviations, model, rng)
    spectrum = np.fft.rfft(circle)
    if grid and grid.is_coarse(model.error):
        grid = None
    if grid:
        # The surrogates are rounded as the record was, and must not have that noise twice.
        noise = grid.noise * abs(np.fft.rfft(model.filters[-1], len(circle))[1:]) ** 2
        spectrum[1:] *= np.sqrt(1 - noise.clip(max=1))

    def draw(generators: Generators) -> Array:
        turns = np.array([generator.random(len(spectrum)) for generator in generators])
        # The mean stays, and the highest frequency of an even length can only change its sign.
        turns[:, 0] = 0
        if len(circle) % 2 == 0:
            turns[:, -1] = (turns[:, -1] > 0.5) / 2
        rotated = _list_rotations()[(turns * _ANGLES).astype(np.intp)] * spectrum
        rows = np.fft.irfft(rotated, len(circle))[:, : len(values)] + mean
        rows[:, gaps] = np.nan
        with np.errstate(over="ignore"):
            rows = np.ldexp(grid.snap(rows) if grid else rows, exponent)
        if np.isinf(rows).any():
            raise DataError("a surrogate passes the largest float; scale the values down")
        return rows

    return draw


@cache
def _list_rotations() -> Array:
    return np.exp(2j * np.pi * np.arange(_ANGLES) / _ANGLES)
