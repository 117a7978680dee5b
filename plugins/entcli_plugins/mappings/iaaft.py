from collections.abc import Iterator
from functools import partial
from typing import Annotated

from entcli import Chance, Option, Series, mapping
from entcli_plugins.numerics.surrogates.amplitude_adjustment import prepare_rearrangements
from entcli_plugins.numerics.surrogates.fourier import make_surrogates
from entcli_plugins.numerics.surrogates.validity import check_rearrangements


@mapping(null_status=check_rearrangements, keeps="spectrum")
def iaaft(
    series: Series,
    chance: Chance,
    iterations: Annotated[int, Option("Stop after this many, if not before.", min=1)] = 100,
    raw: Annotated[
        bool, Option("Keep the spectrum of the values as they are, as the paper does.")
    ] = False,
) -> Iterator[Series]:
    """A surrogate with the same values and nearly the same spectrum.

    It stands for a monotonic transformation of a linear Gaussian process, so the spectrum is that
    of the values once they are made Gaussian. Gaps keep their place. From "Improved surrogate data
    for nonlinearity tests".

    Example: entcli fiou --alpha 0 --dt 0.5 -n 500 --seed 1 then sampen --null 'iaaft --seed 1'
    """
    prepare = partial(prepare_rearrangements, iterations=iterations, raw=raw)
    return make_surrogates(series, chance, prepare)
