from dataclasses import replace
from typing import Annotated

import numpy as np

from entcli import Duration, Option, SeriesBatch, mapping
from entcli_plugins.numerics.signals.cleaning import fill_linearly, list_inner_gaps
from entcli_plugins.numerics.signals.clock import require_times


@mapping()
def interpolate(
    records: SeriesBatch,
    max_gap: Annotated[
        int,
        Option(
            "The longest run of gaps to fill: a number of values, or a time such as 2s.",
            min=1,
            durations=True,
        ),
    ] = 5,
) -> SeriesBatch:
    """Fill short runs of gaps (missing values) by linear interpolation.

    A longer run is not filled at all, and neither is one at either end of a record.

    Example: echo 0.81 0.79 NA 0.8 | entcli interpolate --max-gap 3
    """
    records = records.separate()
    starts, stops = list_inner_gaps(records)
    sizes = stops - starts
    if isinstance(max_gap, Duration):
        time = require_times(records)
        # Of the steps from the value before to the one after, all but one are the gaps'.
        sizes = np.round((time[stops] - time[starts - 1]) * sizes / (sizes + 1), 6)
    is_short = sizes <= max_gap
    return replace(records, values=fill_linearly(records.values, starts[is_short], stops[is_short]))
