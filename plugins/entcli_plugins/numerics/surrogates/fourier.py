"""What the surrogates that keep a spectrum have in common."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from entcli import Array, Chance, Generators, Series, parallel, spans
from entcli_plugins.numerics.surrogates.values import is_constant

# Gives a row of values for each generator.
Draw = Callable[[Generators], Array]

_VALUES_AT_ONCE = 1 << 15


def make_surrogates(
    series: Series, chance: Chance, prepare: Callable[[Array, "np.random.Generator"], Draw]
) -> Iterator[Series]:
    """`prepare(values, rng)` does the work that all the surrogates of a series share."""
    if is_constant(series.values):
        yield from (replace(series, beats=None) for _ in chance)
        return
    # Every replicate must start from the same circle, whichever worker makes it.
    draw = prepare(series.values, np.random.default_rng([chance.seed, *chance.key]))
    pieces = spans(len(chance), _VALUES_AT_ONCE // len(series))
    for rows in parallel(lambda span: draw(chance.generators(span)), pieces, "surrogates"):
        yield from (replace(series, values=row, beats=None) for row in rows)
