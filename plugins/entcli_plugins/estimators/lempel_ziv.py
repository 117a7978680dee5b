import numpy as np

from entcli import Columns, SymbolBatch, estimator, statuses
from entcli_plugins.numerics.frequencies import symbol_counts
from entcli_plugins.numerics.phrases import count_phrases


@estimator(main=["phrases", "lempel_ziv"], units={"lempel_ziv": "bits"})
def lempel_ziv(records: SymbolBatch) -> Columns:
    """Lempel–Ziv complexity (LZ76), and the entropy rate that follows from it.

    `lempel_ziv` is phrases × log₂ n / n for n symbols, which nears the entropy rate slowly, and
    `normalised` is that over log₂ of the symbols that occur. From "On the complexity of finite
    sequences".

    Example: echo 1001111011000010 | entcli lempel-ziv
    """
    phrases = np.empty(len(records), int)
    for indices, rows in records.matrices():
        phrases[indices] = count_phrases(rows, len(records.alphabet))
    singles = symbol_counts(records)
    total, size = singles.sum(axis=1), (singles > 0).sum(axis=1)
    known = np.where(total > 0, total, np.nan)
    # One symbol has no entropy, though it takes two phrases to say so.
    rate = phrases * np.log2(known) / known * (size > 1)
    return {
        "phrases": phrases,
        "lempel_ziv": rate,
        "normalised": rate / np.log2(np.maximum(size, 2)),
        "status": statuses((total == 0, "too short")),
    }
