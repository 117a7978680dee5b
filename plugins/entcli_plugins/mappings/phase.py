from collections.abc import Iterator

from entcli import Batch, Chance, SeriesBatch, mapping
from entcli_plugins.numerics.surrogates.copies import make_common_streams, make_copies
from entcli_plugins.numerics.surrogates.random_phases import prepare_random_phases
from entcli_plugins.numerics.surrogates.validity import check_random_phases


@mapping(null_status=check_random_phases, keeps="spectrum")
def phase(records: SeriesBatch, chance: Chance) -> Iterator[Batch]:
    """A surrogate with the same spectrum and random phases.

    It stands for a linear Gaussian process. Gaps keep their place. The spectrum is taken with the
    gaps, and a bridge from the end to the start, drawn from a linear model of the series.
    Values on a grid, such as whole numbers, stay on it.

    Example: entcli fiou --alpha 0 -n 500 --seed 1 then sampen --null 'phase --seed 1'
    """
    draw = prepare_random_phases(records, make_common_streams(chance, len(records)))
    return make_copies(records, chance, draw)
