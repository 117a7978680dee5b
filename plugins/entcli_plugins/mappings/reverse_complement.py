from dataclasses import replace

import numpy as np

from entcli import GAP, DataError, SymbolBatch, mapping


@mapping()
def reverse_complement(records: SymbolBatch) -> SymbolBatch:
    """The other strand of DNA or RNA, labelled with `strand`.

    Windows cut from it afterwards are placed in the coordinates of the original strand.

    Example: echo AACGN | entcli reverse-complement
    """
    if "".join(records.alphabet) not in ("ACGT", "ACGU"):
        raise DataError("this mapping is for DNA and RNA; read the input with `fasta`")
    own = records.trim()
    backwards, total = own.values[::-1], len(own.values)
    values = np.where(backwards == GAP, backwards, 3 - backwards)
    was_reversed = np.broadcast_to(own.labels.get("strand", "+") == "-", len(own))
    turned = replace(own, values=values, starts=total - own.stops, stops=total - own.starts)
    return turned.with_labels(strand=np.where(was_reversed, "+", "-"))
