from dataclasses import replace
from typing import Annotated

from entcli import Option, Series, mapping


@mapping()
def diff(series: Series, lag: Annotated[int, Option("Steps apart.", min=1)] = 1) -> Series:
    """The differences x(i) − x(i − lag), each at the time of its later value.

    Example: echo 1 4 9 16 | entcli diff
    """
    return replace(series.take(slice(lag, None)), values=series.values[lag:] - series.values[:-lag])
