"""One status for several rows."""

import numpy as np

from entcli.records.record import Array
from entcli.records.table import split_groups


def merge_statuses(column: Array, groups: Array, firsts: Array) -> Array:
    """For each group, the status that all its rows have, or how many have the first but `ok`."""
    status = column[firsts]
    if len(mixed := np.unique(groups[column != status[groups]])):
        members = split_groups(groups)
        for group in mixed:
            own = column[members[group]]
            word = own[own != "ok"][0]
            status[group] = f"{np.sum(own == word)} of {len(own)} {word}"
    return status
