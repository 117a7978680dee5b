from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import numpy as np

from entcli import Batch, Option, mapping, spans

# Windows are views, but the next command may copy them.
_VALUES_A_BATCH = 1 << 24
_WINDOWS_A_BATCH = 1 << 16


@mapping()
def window(
    records: Batch,
    size: Annotated[int, Option("The length of a window.", min=1)],
    step: Annotated[
        int | None, Option("From one window's start to the next; by default its size.", min=1)
    ] = None,
    partial: Annotated[bool, Option("End with a shorter window, if any is left over.")] = False,
) -> Iterator[Batch]:
    """Cut each record into windows, labelled with their start and end.

    Positions count from 0 and leave out the end, as in BED. A record shorter than the size stays
    whole, as one short window.

    Example: entcli window examples/lambda_phage.fa --size 10k then variance --lengths 10
    """
    step = step or size
    lengths = records.lengths
    spare = np.maximum(lengths - size, 0)
    counts = spare // step + 1
    if partial:
        counts += (spare % step > 0) & (counts * step < lengths)
    firsts = counts.cumsum() - counts
    at_once = min(_VALUES_A_BATCH // size, _WINDOWS_A_BATCH)
    for span in spans(int(counts.sum()), at_once):
        numbers = np.arange(span.start, span.stop)
        owners = firsts.searchsorted(numbers, "right") - 1
        start = (numbers - firsts[owners]) * step
        end = start + np.minimum(size, lengths[owners] - start)
        parents = records.select(owners)
        windows = replace(parents, starts=parents.starts + start, stops=parents.starts + end)
        # A window of a window is placed in the original record.
        origin = parents.labels.get("start", 0)
        yield windows.labelled(start=origin + start, end=origin + end).trimmed()
