from collections.abc import Iterator
from typing import Annotated

import numpy as np

from entcli import Array, Chance, Option, Series, kernel, source

_TRANSIENT = 1000


@source()
def logistic(
    chance: Chance,
    growth: Annotated[float, Option("The r of x → r x (1 − x).", min=0, max=4)] = 3.9,
    n: Annotated[int, Option("The number of values.", min=1, max=10**8)] = 1000,
) -> Iterator[Series]:
    """An orbit of the logistic map, from a random start and past its transient.

    Example: entcli chaos-logistic --growth 3.9 -n 500 --seed 1
    """
    for generator in chance:
        orbit = np.empty(_TRANSIENT + n)
        _iterate(generator.uniform(0.1, 0.9), growth, orbit)
        yield Series(orbit[_TRANSIENT:])


@kernel
def _iterate(x: float, growth: float, orbit: Array) -> None:
    for step in range(len(orbit)):
        orbit[step] = x = growth * x * (1 - x)
