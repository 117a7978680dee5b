import numpy as np

from entcli import Columns, SymbolBatch, estimator, statuses
from entcli_plugins.numerics.compression.phrases import count_phrases
from entcli_plugins.numerics.symbols.frequencies import count_symbols


@estimator(main=["phrases", "lempel_ziv"], units={"lempel_ziv": "bits"})
def lempel_ziv(records: SymbolBatch) -> Columns:
    """Lempel–Ziv complexity (LZ76), and the entropy rate that follows from it.

    `lempel_ziv` is phrases × log₂ n / n for n symbols, which nears the entropy rate slowly, and
    `normalised` is that over log₂ of the size of the alphabet. From "On the complexity of finite
    sequences".

    Example: echo 1001111011000010 | entcli lempel-ziv
    """
    phrases = np.empty(len(records), int)
    for indices, rows in records.split_by_length():
        phrases[indices] = count_phrases(rows, len(records.alphabet))
    singles = count_symbols(records)
    total, size = singles.sum(axis=1), (singles > 0).sum(axis=1)
    known = np.where(total > 0, total, np.nan)
    # One symbol has no entropy, though it takes two phrases to say so.
    rate = phrases * np.log2(known) / known * (size > 1)
    return {
        "phrases": phrases,
        "lempel_ziv": rate,
        "normalised": rate / np.log2(max(len(records.alphabet), 2)),
        "status": statuses((total == 0, "too short")),
    }
