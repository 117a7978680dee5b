from typing import Any

from entcli import Columns, Stretches, estimator
from entcli_plugins.numerics.common.intervals import stays_level
from entcli_plugins.numerics.coupling.information import (
    Neighbours,
    Signal,
    estimate_information,
    prepare_signal,
)


def _find_trusted(_rows: Columns, stretches: Stretches, _options: dict[str, Any]) -> Columns:
    return {"mi": stays_level(stretches)}


@estimator(
    units={"mi": "bits", "bias": "bits"},
    symmetric=True,
    aligned=True,
    prepare=prepare_signal,
    ci_holds=_find_trusted,
)
def cross_information(x: Signal, y: Signal, k: Neighbours = 4) -> Columns:
    """Mutual information of two records: any dependence between their values at the same time.

    Series are measured by their nearest neighbours, as in "Estimating mutual information".
    Symbols, and series of few values, are counted, and `mi` is then the plain estimate less
    `bias`. Without any dependence, `mi` scatters around zero.

    Example: entcli cross-information examples/coupled.csv
    """
    found = estimate_information([(x, 0), (y, 0)], k)
    return {"mi": found.information, "bias": found.bias, "status": found.status}
