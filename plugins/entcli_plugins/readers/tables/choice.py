"""What the user has chosen about how a table's columns become records."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from entcli import DataError, Series

NONE = "none"
DateOrder = Literal["day-first", "month-first"]


class Choice(NamedTuple):
    """The options of `numbers`. Those that are None are decided from the table."""

    columns: list[str] | None = None
    time: str | None = None
    group: list[str] | None = None
    beats: str | None = None
    rate: float | None = None
    rr: str | None = None
    dates: DateOrder | None = None
    missing: Sequence[str] = ()
    skip: int | None = None
    rows: bool = False
    flatten: bool = False
    by_column: bool = False

    @property
    def settles_shape(self) -> bool:
        """Whether the user has said which way the series run."""
        names_columns = bool(self.columns) or self.time not in (None, NONE)
        return names_columns or self.rows or self.flatten or self.by_column

    @property
    def makes_time(self) -> bool:
        return bool(self.rate or self.rr)

    @property
    def rr_units(self) -> int:
        """How many of the unit of --rr make a second."""
        return 1000 if self.rr == "ms" else 1

    def add_time_axis(self, series: Series) -> Series:
        """Add the time axis that --rate or --rr asks for, if either does."""
        if self.rate:
            return replace(series, time=np.arange(len(series)) / self.rate)
        if self.rr:
            known = np.flatnonzero(~np.isnan(series.values))
            if len(known) and len(known) <= known[-1]:
                if series.time is not None:
                    return series
                raise DataError(
                    "an interval is missing, so the times after it are unknown; "
                    "read them all and then `mask`, or use windows of a number of beats"
                )
            return replace(series, time=np.nancumsum(series.values) / self.rr_units)
        return series
