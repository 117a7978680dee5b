import numpy as np

from entcli import SeriesBatch, SymbolBatch, mapping
from entcli_plugins.estimators.hybrid import Context, Order
from entcli_plugins.numerics.compression.code_length import measure_code_lengths


@mapping()
def surprisal(records: SymbolBatch, context: Context = None, order: Order = None) -> SeriesBatch:
    """The bits that each symbol costs in the code of `hybrid`, as a series.

    Its mean over a record is `h_hybrid`. Repeats and simple stretches cost little, and gaps stay
    gaps. Cut windows after it, so that each is predicted from all that came before.

    Example: entcli surprisal examples/lambda_phage.fa then window --size 5k then mean
    """
    bits = np.full(records.lengths.sum(), np.nan)
    measure_code_lengths(records, context, order, bits)
    return SeriesBatch.from_lengths(
        bits, records.lengths, labels=records.labels, scopes=records.scopes
    )
