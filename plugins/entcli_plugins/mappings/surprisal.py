import numpy as np

from entcli import SeriesBatch, SymbolBatch, mapping
from entcli_plugins.estimators.hybrid import Context, Order
from entcli_plugins.numerics.compression.code_length import measure_code_lengths


@mapping()
def surprisal(records: SymbolBatch, context: Context = None, order: Order = None) -> SeriesBatch:
    """Turn a sequence into its information profile: how unexpected each symbol is, in bits.

    Each value is −log₂ of the probability that the model of `hybrid` gave the symbol, so the mean
    over a record is `h_hybrid`. It is low in repeats and regions of low complexity, and gaps stay
    gaps. Put `window` after it, so that each window is predicted from all that came before.

    Example: entcli surprisal examples/lambda_phage.fa then window --size 5k then mean
    """
    bits = np.full(records.lengths.sum(), np.nan)
    measure_code_lengths(records, context, order, bits)
    return SeriesBatch.from_lengths(
        bits, records.lengths, labels=records.labels, scopes=records.scopes
    )
