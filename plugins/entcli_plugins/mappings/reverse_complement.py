from dataclasses import replace

import numpy as np

from entcli import DataError, SymbolBatch, mapping
from entcli_plugins.numerics.symbols.strands import complement, has_strands


@mapping()
def reverse_complement(records: SymbolBatch) -> SymbolBatch:
    """Take the reverse complement of DNA or RNA, and label it with its `strand`.

    Windows that are cut from it afterwards have the coordinates of the original strand.

    Example: echo AACGN | entcli reverse-complement
    """
    if not has_strands(records):
        raise DataError("only DNA and RNA have a reverse complement; read the input with `fasta`")
    own = records.trim()
    values, total = complement(own.values[::-1]), len(own.values)
    was_reversed = np.broadcast_to(own.labels.get("strand", "+") == "-", len(own))
    turned = replace(own, values=values, starts=total - own.stops, stops=total - own.starts)
    return turned.with_labels(strand=np.where(was_reversed, "+", "-"))
