from dataclasses import replace
from typing import Annotated

import numpy as np

from entcli import Option, Series, mapping


@mapping()
def smooth(
    series: Series, width: Annotated[int, Option("Values in each mean.", min=1)] = 3
) -> Series:
    """The mean of each value and those before it. A mean that touches a gap is a gap.

    Example: seq 10 | entcli chaos-smooth --width 4
    """
    kept = series.take(slice(width - 1, None))
    if not len(kept):
        return kept
    return replace(kept, values=np.convolve(series.values, np.ones(width), "valid") / width)
