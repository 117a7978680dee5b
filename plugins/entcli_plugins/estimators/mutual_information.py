from typing import Annotated, Any

import numpy as np

from entcli import (
    Array,
    Columns,
    Option,
    Stretches,
    SymbolBatch,
    Tally,
    estimator,
    kernel,
    statuses,
)
from entcli_plugins.numerics.common import axes
from entcli_plugins.numerics.common.intervals import is_off_extreme
from entcli_plugins.numerics.memory.equation import PAIRS_A_CELL
from entcli_plugins.numerics.pairs.counts import (
    MAX_LAG,
    PairCounts,
    add_margins,
)
from entcli_plugins.numerics.pairs.pair_tables import tally_pairs


def _find_trusted(rows: Columns, stretches: Stretches, _options: dict[str, Any]) -> Columns:
    return {"mi": is_off_extreme(rows["mi"] + rows["bias"], stretches)}


@estimator(
    main=["mi"],
    axis="lag",
    log=["lag", "mi", "bias"],
    units={"mi": "bits", "bias": "bits"},
    leaves_out=True,
    ci_holds=_find_trusted,
)
def mutual_information(
    records: SymbolBatch,
    max_lag: Annotated[int, Option("Every lag from 1 to this.", min=1, max=MAX_LAG)] = 100,
    lags: Annotated[
        list[int] | None,
        Option("The lags, as 1,10,1e3 or 1:20.", min=1, max=MAX_LAG, excludes=("max_lag",)),
    ] = None,
) -> Tally[PairCounts]:
    """Mutual information of two symbols a lag apart, corrected for bias.

    `mi` is the plain estimate less `bias`, which is Miller and Madow's: (m − 1)² / (2 n ln 2) for
    n pairs, if every pair of symbols occurs. Without any dependence, `mi` scatters around zero.

    Example: entcli mutual-information examples/lambda_phage.fa --max-lag 12
    """
    asked = np.unique(lags) if lags else np.arange(1, max_lag + 1)

    def finish(counts: PairCounts) -> Columns:
        plain, bias = found = np.empty((2, *counts.totals.shape))
        _compute_information(counts.pairs, np.empty((2, counts.pairs.shape[2])), found)
        samples, rows = axes.repeat_rows(len(plain), asked)
        mi, bias, pairs = (
            axes.look_up(each, samples, rows - 1) for each in (plain - bias, bias, counts.totals)
        )
        needed = PAIRS_A_CELL * (counts.singles > 0).sum(axis=1)[samples] ** 2
        status = statuses((np.isnan(mi), "too short"), (pairs < needed, "undersampled"))
        return {"record": samples, "lag": rows, "mi": mi, "bias": bias, "status": status}

    return tally_pairs(records, int(asked[-1]), finish, len(asked), by_pair=False)


@kernel
def _compute_information(pairs: Array, margins: Array, found: Array) -> None:
    """The plain estimate and its bias, in bits, by sample and lag."""
    size = pairs.shape[2]
    for sample in range(len(pairs)):
        for lag in range(pairs.shape[1]):
            table = pairs[sample, lag]
            total = add_margins(table, margins)
            information, freedom = 0.0, 1
            for a in range(size):
                freedom -= (margins[0, a] > 0) + (margins[1, a] > 0)
                for b in range(size):
                    if table[a, b]:
                        ratio = table[a, b] * total / (margins[0, a] * margins[1, b])
                        information += table[a, b] * np.log2(ratio)
                        freedom += 1
            found[0, sample, lag] = information / total
            found[1, sample, lag] = freedom / (2 * total * np.log(2)) if total else np.nan
