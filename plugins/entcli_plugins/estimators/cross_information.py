from entcli import Columns, estimator
from entcli_plugins.numerics.coupling.information import (
    Neighbours,
    Signal,
    estimate_information,
    prepare_signal,
)


@estimator(
    units={"mi": "bits", "bias": "bits"}, symmetric=True, aligned=True, prepare=prepare_signal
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
