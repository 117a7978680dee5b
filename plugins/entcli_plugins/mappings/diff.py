from dataclasses import replace
from typing import Annotated

import numpy as np

from entcli import DataError, Option, SeriesBatch, mapping


@mapping()
def diff(
    records: SeriesBatch, lag: Annotated[int, Option("Steps apart.", min=1)] = 1
) -> SeriesBatch:
    """The differences x(i) − x(i − lag), each at the time of its later value.

    Example: echo 1 4 9 16 | entcli diff
    """
    records = records.trim()
    differences = np.zeros(len(records.values))
    with np.errstate(over="ignore"):
        differences[lag:] = records.values[lag:] - records.values[:-lag]
    starts = records.starts + np.minimum(records.lengths, lag)
    result = replace(records, values=differences, starts=starts)
    if np.isinf(differences).any() and np.isinf(result.concatenate_values(differences)).any():
        raise DataError("a difference is too large for a float; rescale the series")
    return result
