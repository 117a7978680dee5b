from typing import Annotated

import numpy as np

from entcli import Columns, Option, Pairs, SymbolBatch, estimator, statuses
from entcli_plugins.numerics.distances.jensen_shannon import compute_divergences
from entcli_plugins.numerics.distances.word_shares import WordShares, measure_word_shares


def _count_words(records: SymbolBatch, length: int | None, one_strand: bool) -> WordShares:
    size = len(records.alphabet)
    usual = 4 if size <= 4 else 2 if size <= 64 else 1
    return measure_word_shares(records, length or usual, both_strands=not one_strand)


@estimator(main=["distance"], symmetric=True, distance=True, to_itself=0, prepare=_count_words)
def divergence(
    pairs: Pairs[WordShares],
    length: Annotated[
        int | None,
        Option(
            "The words' length; by default 4, or 2 past 4 symbols, or 1 past 64.", min=1, max=61
        ),
    ] = None,
    one_strand: Annotated[
        bool, Option("Keep a word of DNA or RNA apart from its reverse complement.")
    ] = False,
) -> Columns:
    """Jensen–Shannon distance between the word frequencies of two records.

    `distance` is the square root of the divergence in bits: 0 if the frequencies are the same,
    and 1 if the two have no word in common. For DNA and RNA, both strands count together. From
    "Divergence measures based on the Shannon entropy".

    Example: printf '>a\\nACGTAC\\n>b\\nAATTAC\\n' | entcli divergence --length 1
    """
    distance = np.sqrt(compute_divergences(pairs.records, pairs.others, pairs.first, pairs.second))
    return {"distance": distance, "status": statuses((np.isnan(distance), "too short"))}
