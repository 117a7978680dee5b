from collections.abc import Iterator

from entcli import Chance, Series, mapping
from entcli_plugins.numerics.surrogates.fourier import make_surrogates
from entcli_plugins.numerics.surrogates.random_phases import prepare_random_phases
from entcli_plugins.numerics.surrogates.validity import check_random_phases


@mapping(null_status=check_random_phases, keeps="spectrum")
def phase(series: Series, chance: Chance) -> Iterator[Series]:
    """A surrogate with the same spectrum and random phases.

    It stands for a linear Gaussian process. Gaps keep their place. The spectrum is taken with the
    gaps, and a bridge from the end to the start, drawn from a linear model of the series.
    Values on a grid, such as whole numbers, stay on it.

    Example: entcli fiou --alpha 0 -n 500 --seed 1 then sampen --null 'phase --seed 1'
    """
    return make_surrogates(series, chance, prepare_random_phases)
