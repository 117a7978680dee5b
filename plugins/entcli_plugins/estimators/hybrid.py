from typing import Annotated

import numpy as np

from entcli import Columns, Option, SymbolBatch, Tally, estimator, statuses
from entcli_plugins.numerics.compression.code_length import measure_code_lengths
from entcli_plugins.numerics.compression.predictors.memory import choose_order
from entcli_plugins.numerics.compression.predictors.pointers import LONGEST_GAP
from entcli_plugins.numerics.symbols.pooled_records import PooledRecords

MAX_CONTEXT = 32
MAX_ORDER = 10**6
Context = Annotated[
    int | None, Option("The longest context; by default many are mixed.", min=0, max=MAX_CONTEXT)
]
Order = Annotated[
    int | None, Option("The longest lag that the memory may use; 0 for none.", min=0, max=MAX_ORDER)
]
_BITS = ["h0", "h_context", "h_hybrid", "context_gain", "memory_gain", "frame_gain", "repeat_gain"]


@estimator(main=["h_hybrid"], units=dict.fromkeys(_BITS, "bits"))
def hybrid(
    records: SymbolBatch, context: Context = None, order: Order = None
) -> Tally[PooledRecords]:
    """The entropy rate, bounded from above by contexts, long memory, reading frames and repeats.

    Each symbol is predicted from earlier ones only, so `h_hybrid` is the length of a real code, the
    cost of learning included. `h0` uses frequencies alone, and `h_context` contexts too. The four
    gains are the steps from `h0` down to `h_hybrid`.

    Example: entcli hybrid examples/lambda_phage.fa
    """

    def finish(sequences: PooledRecords) -> Columns:
        longest = order
        if records.pooled and order is None:
            lengths = np.concatenate([batch.lengths for batch in sequences.batches])
            longest = min(choose_order(len(records.alphabet)), int(lengths.mean()))
        # Pooled records are parted by more gaps than the memory or a copy reaches across.
        samples = sequences.samples(gaps=max(longest or 0, LONGEST_GAP + 1))
        found = measure_code_lengths(samples, context, longest)
        h0, h_context, with_memory, with_frames, h_hybrid = found.rates.T
        return {
            "context": found.depths if context is None else np.full(len(h0), context),
            "order": found.orders,
            "h0": h0,
            "h_context": h_context,
            "h_hybrid": h_hybrid,
            "context_gain": h0 - h_context,
            "memory_gain": h_context - with_memory,
            "frame_gain": with_memory - with_frames,
            "repeat_gain": with_frames - h_hybrid,
            "status": statuses((np.isnan(h0), "too short")),
        }

    return Tally(PooledRecords((records,)), finish)
