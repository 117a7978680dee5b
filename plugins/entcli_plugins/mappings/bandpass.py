from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import numpy as np

from entcli import DataError, Option, Series, mapping
from entcli_plugins.numerics.signals.clock import compute_rate, list_steps
from entcli_plugins.numerics.signals.filters import Band, filter_band, list_stretches
from entcli_plugins.readers.definitions.ranges import parse_range


@mapping()
def bandpass(
    series: Series,
    band: Annotated[
        list[str], Option("In hertz, as 8:12,13:30. 0:4 is a low pass, and 30: a high pass.")
    ],
    envelope: Annotated[bool, Option("Give the amplitude of each band, not its wave.")] = False,
    order: Annotated[int, Option("Of the Butterworth filter.", min=1, max=12)] = 4,
) -> Iterator[Series]:
    """Keep a band of frequencies, with no shift in time; a record for each, labelled `band`.

    Each stretch between gaps is filtered on its own. One that is too short to show the band
    becomes gaps, so `interpolate` short gaps first.

    Example: entcli bandpass examples/made_up.edf --band 1:3,2:3.5 --envelope then permutation
    """
    bands = {Band(*parse_range("--band", text)): text.strip() for text in band}
    steps = list_steps(series)
    rate = compute_rate(steps)
    stretches = list_stretches(steps, rate)
    label = "band"
    while label in series.labels:
        label = f"bandpass_{label}"
    for each, text in bands.items():
        if max(edge for edge in each if edge < np.inf) >= rate / 2:
            raise DataError(
                f"{series.labels['record']} has {rate:g} values a second, so a band must lie below "
                f"{rate / 2:g} Hz; lower --band, or choose other channels with --channel"
            )
        values = filter_band(series.values, stretches, rate, each, order, envelope)
        yield replace(series, values=values, labels={label: text})
