from typing import Annotated, Any

import numpy as np

from entcli import Array, Columns, Option, Pairs, Stretches, SymbolBatch, estimator, statuses
from entcli_plugins.estimators.hybrid import Context, Order
from entcli_plugins.numerics.compression.code_length import measure_code_lengths
from entcli_plugins.numerics.distances.scoring import measure_cross_entropies
from entcli_plugins.numerics.distances.training import train_models


def _code_alone(
    records: SymbolBatch, context: int | None, order: int | None
) -> tuple[SymbolBatch, Array]:
    return records, measure_code_lengths(records, context, order).rates[:, -1]


def _find_trusted(rows: Columns, _stretches: Stretches, _options: dict[str, Any]) -> Columns:
    """The cost of a copy hangs on the few stretches that hold its original."""
    own = rows["cross_entropy"] - rows["excess"]
    return {"cross_entropy": rows["cross_entropy"] > own / 2}


@estimator(
    main=["cross_entropy"],
    units={"cross_entropy": "bits", "excess": "bits"},
    ci_holds=_find_trusted,
    distance=True,
    prepare=_code_alone,
    prepare_other=train_models,
)
def cross_entropy(
    pairs: Pairs[Any],
    context: Context = None,
    order: Order = None,
    all_copies: Annotated[
        bool, Option("Let distant copies count too, such as the genes of related species.")
    ] = False,
) -> Columns:
    """The bits a symbol that a record costs under `hybrid`'s model of another.

    The model is trained on `other`, and then held fixed. `excess` is `cross_entropy` less the
    record's own `h_hybrid`. DNA and RNA may come from either strand. A copy of a part of `other`
    counts only if it is nearly exact. For DNA and RNA the model has no memory without `--order`.

    Example: entcli cross-entropy examples/lambda_phage.fa --against examples/lambda_phage.fa
    """
    records, own = pairs.records
    bits = measure_cross_entropies(records, pairs.others, pairs.first, pairs.second)
    return {
        "cross_entropy": bits,
        "excess": bits - own[pairs.first],
        "status": statuses((np.isnan(bits), "too short")),
    }
