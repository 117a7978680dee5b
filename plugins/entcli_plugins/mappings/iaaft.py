from collections.abc import Iterator
from functools import partial
from typing import Annotated

from entcli import Chance, Option, Series, mapping
from entcli_plugins.numerics.surrogates.amplitude_adjustment import adjust_amplitudes
from entcli_plugins.numerics.surrogates.fourier import make_surrogates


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
    return make_surrogates(series, chance, partial(adjust_amplitudes, iterations))
