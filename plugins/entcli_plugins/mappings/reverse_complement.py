from dataclasses import replace

import numpy as np

from entcli import DataError, SymbolBatch, mapping
from entcli_plugins.numerics.symbols.strands import complement, has_strands


@mapping()
def reverse_complement(records: SymbolBatch) -> SymbolBatch:
    """The other strand of DNA or RNA, labelled with `strand`.

    Windows cut from it afterwards are placed in the coordinates of the original strand.

    Example: echo AACGN | entcli reverse-complement
    """
    if not has_strands(records):
        raise DataError("this mapping is for DNA and RNA; read the input with `fasta`")
    own = records.trim()
    values, total = complement(own.values[::-1]), len(own.values)
    was_reversed = np.broadcast_to(own.labels.get("strand", "+") == "-", len(own))
    turned = replace(own, values=values, starts=total - own.stops, stops=total - own.starts)
    return turned.with_labels(strand=np.where(was_reversed, "+", "-"))
