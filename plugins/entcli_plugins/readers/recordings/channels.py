"""The channels of a recording."""

from typing import Annotated

import numpy as np

from entcli import Array, DataError, Option, Series

Channels = Annotated[list[str] | None, Option("The channels to read, by name; by default all.")]


def choose_channels(names: list[str], wanted: list[str] | None) -> list[int]:
    """Their places. Case and the dots that some recorders pad names with do not matter."""
    plain = [name.strip(". ").lower() for name in names]
    for name in wanted or []:
        if name.strip(". ").lower() not in plain:
            raise DataError(f"it has no channel {name!r}; choose among {', '.join(names[:70])}")
    if not names:
        raise DataError("it has no signals; check the file")
    return [plain.index(x.strip(". ").lower()) for x in wanted] if wanted else [*range(len(names))]


def make_channel(name: str, values: Array, rate: float) -> Series:
    return Series(values, np.arange(len(values)) / rate, {"record": name})
