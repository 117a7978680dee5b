from collections.abc import Iterator
from functools import partial
from typing import Annotated

import numpy as np

from entcli import Array, Chance, Generators, Option, Series, mapping
from entcli_plugins.numerics.surrogates import surrogates


@mapping()
def iaaft(
    series: Series,
    chance: Chance,
    iterations: Annotated[int, Option("Stop after this many, if not before.", min=1)] = 100,
) -> Iterator[Series]:
    """A surrogate with the same values and nearly the same spectrum.

    It stands for a linear Gaussian process seen through a rising function. Gaps keep their place.
    From "Improved surrogate data for nonlinearity tests".

    Example: entcli fiou --alpha 0 -n 500 --seed 1 then sampen --null 'iaaft --seed 1'
    """
    return surrogates(series, chance, partial(_adjusted, iterations))


def _adjusted(iterations: int, values: Array, known: Array, generators: Generators) -> Array:
    """Impose the amplitudes and then the values, in turn, until nothing changes."""
    amplitudes, ordered = abs(np.fft.rfft(values)), np.sort(values[known])
    places = np.flatnonzero(known)
    rows = np.tile(values, (len(generators), 1))
    rows[:, known] = [generator.permutation(ordered) for generator in generators]
    moving = np.arange(len(rows))
    for _ in range(iterations):
        before = rows[moving]
        spectra = np.fft.rfft(before)
        spectra *= amplitudes / np.maximum(abs(spectra), 1e-30 * amplitudes.max())
        shaped = np.fft.irfft(spectra, len(values))
        rows[moving[:, np.newaxis], places[shaped[:, known].argsort(axis=1)]] = ordered
        if not len(moving := moving[(rows[moving] != before).any(axis=1)]):
            break
    return rows
