from typing import Annotated

import numpy as np

from entcli import Array, Columns, Option, SymbolBatch, Tally, estimator, require_memory, statuses
from entcli_plugins.numerics.compression.code_length import measure_code_lengths
from entcli_plugins.numerics.pairs.counts import check_alphabet, renumber_symbols
from entcli_plugins.numerics.symbols.frequencies import compute_entropy, count_symbols
from entcli_plugins.numerics.symbols.pooled_records import PooledRecords

MAX_CONTEXT = 32
MAX_ORDER = 10**6
_ENTROPIES = ["h0", "h_context", "h_hybrid"]


@estimator(
    main=["h_hybrid"], units=dict.fromkeys([*_ENTROPIES, "context_gain", "memory_gain"], "bits")
)
def hybrid(
    records: SymbolBatch,
    context: Annotated[
        int | None, Option("The context's length; by default the best.", min=0, max=MAX_CONTEXT)
    ] = None,
    order: Annotated[
        int | None,
        Option("The longest lag that the memory may use; 0 for none.", min=0, max=MAX_ORDER),
    ] = None,
) -> Tally[PooledRecords]:
    """An upper bound of the entropy rate, from a short context and long memory together.

    Each symbol is predicted from earlier ones only, so `h_hybrid` is the length of a real code, the
    cost of learning included. `h0` uses no context, `h_context` the context alone, and the two
    gains are the steps between the three.

    Example: entcli hybrid examples/lambda_phage.fa
    """
    check_alphabet(records)

    def finish(sequences: PooledRecords) -> Columns:
        longest = order
        if records.pooled and order is None:
            # Pooled records are parted by as many gaps as the memory is long.
            lengths = np.concatenate([batch.lengths for batch in sequences.batches])
            longest = min(_choose_order(len(records.alphabet)), int(lengths.mean()))
        samples = sequences.samples(gaps=max(longest or 0, 1))
        rows = [
            _measure(samples.select(slice(i, i + 1)), context, longest) for i in range(len(samples))
        ]
        h0, h_context, h_hybrid, depths, orders = np.array(rows).T
        return {
            "context": depths.astype(int),
            "order": orders.astype(int),
            "h0": h0,
            "h_context": h_context,
            "h_hybrid": h_hybrid,
            "context_gain": h0 - h_context,
            "memory_gain": h_context - h_hybrid,
            "status": statuses((np.isnan(h0), "too short")),
        }

    return Tally(PooledRecords((records,)), finish)


def _measure(record: SymbolBatch, context: int | None, order: int | None) -> tuple[float, ...]:
    singles: Array = count_symbols(record)[0]
    total, size = singles.sum(), int(np.count_nonzero(singles))
    if size < 2:
        return *[0.0 if size else np.nan] * 3, 0, 0
    record = renumber_symbols(record, np.flatnonzero(singles))
    # Contexts much longer than this would occur only once, were the symbols independent.
    deepest = min(int(np.log2(total) / max(compute_entropy(singles / total), 1)) + 2, 16)
    depths = range(deepest + 1) if context is None else range(context, context + 1)
    longest = _choose_order(size) if order is None else order
    longest = min(longest, total // (10 * size)) if total > 4096 else 0
    require_memory(400.0 * longest * size**2, longest, "lags", "lower --order")
    found = measure_code_lengths(
        record.concatenate_values(record.values), size, depths, int(longest)
    )
    return (
        found.plain / total,
        found.context / total,
        found.hybrid / total,
        found.depth,
        found.order,
    )


def _choose_order(size: int) -> int:
    """As long as can be fitted quickly: 16,384 for two symbols, 1,024 for DNA, 32 for text."""
    return min(
        max((1 << 14) // size**2, 32 if size <= 64 else 0) * (4 if size <= 2 else 1), 1 << 14
    )
