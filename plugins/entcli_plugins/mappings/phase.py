from collections.abc import Iterator

import numpy as np

from entcli import Array, Chance, Generators, Series, mapping
from entcli_plugins.numerics.surrogates.fourier import make_surrogates


@mapping()
def phase(series: Series, chance: Chance) -> Iterator[Series]:
    """A surrogate with the same spectrum and random phases.

    It stands for a linear Gaussian process. Gaps keep their place.

    Example: entcli fiou --alpha 0 -n 500 --seed 1 then sampen --null 'phase --seed 1'
    """
    return make_surrogates(series, chance, _randomise_phases)


def _randomise_phases(values: Array, _known: Array, generators: Generators) -> Array:
    spectrum = np.fft.rfft(values)
    turns = np.array([generator.random(len(spectrum)) for generator in generators])
    # The mean stays, and the highest frequency of an even length can only change its sign.
    turns[:, 0] = 0
    if len(values) % 2 == 0:
        turns[:, -1] = np.round(turns[:, -1]) / 2
    return np.fft.irfft(spectrum * np.exp(2j * np.pi * turns), len(values))
