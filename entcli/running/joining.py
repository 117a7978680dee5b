"""Lining up the rows of several estimators, by record and axis."""

from dataclasses import dataclass

import numpy as np

from entcli.errors import UsageError
from entcli.records.record import Array
from entcli.records.table import make_empty_column, row_groups


@dataclass(frozen=True)
class Rows:
    """One estimator's rows. `owners` holds the index of each row's record."""

    command: str
    owners: Array
    axes: dict[str, Array]
    columns: dict[str, Array]
    whole: set[str]
    main: list[str]


def join_rows(parts: list[Rows]) -> tuple[Array, dict[str, Array], list[dict[str, Array]]]:
    """The owners and axes of every row that any part has, and each part's columns on those rows."""
    first = parts[0]
    if len(parts) == 1:
        return first.owners, first.axes, [first.columns]
    for part in parts:
        if list(part.axes) != list(first.axes):
            raise UsageError(
                f"{first.command} has rows by {', '.join(first.axes)} and {part.command} by "
                f"{', '.join(part.axes)}; run them apart"
            )
    owners = np.concatenate([part.owners for part in parts])
    axes = {name: np.concatenate([part.axes[name] for part in parts]) for name in first.axes}
    places, examples = row_groups([owners, *axes.values()], len(owners))
    places_by_part = np.split(places, np.cumsum([len(part.owners) for part in parts[:-1]]))
    spread = [
        {name: _spread(name, column, at, len(examples)) for name, column in part.columns.items()}
        for part, at in zip(parts, places_by_part, strict=True)
    ]
    return owners[examples], {name: axis[examples] for name, axis in axes.items()}, spread


def _spread(name: str, column: Array, places: Array, height: int) -> Array:
    if len(places) == height:
        spread = np.empty_like(column)
    elif name == "status":
        spread = np.full(height, "not measured", object)
    else:
        spread = make_empty_column(column, height)
    spread[places] = column
    return spread
