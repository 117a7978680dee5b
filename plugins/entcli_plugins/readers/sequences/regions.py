"""Keeping named records, or parts of them."""

import re
from collections.abc import Iterable, Iterator
from typing import Annotated

import numpy as np

from entcli import Batch, DataError, Option, UsageError, open_input, parse_count

Regions = Annotated[
    list[str] | None,
    Option("Keep these records or parts, as chr1 or chr1:1-2e6: from 1, both ends included."),
]
Bed = Annotated[str | None, Option("Keep the regions of this BED file.", excludes=("region",))]
SoftMask = Annotated[bool, Option("Take lower-case, soft-masked residues for gaps.")]

_REGION = re.compile(r"(.+):([^:-]+)-([^:-]*)")
_END = 2**62
# For each record's name, its parts: from 0, with the end left out.
Parts = dict[str, list[tuple[int, int]]]


def select_regions(
    batches: Iterable[Batch], regions: list[str] | None, bed: str | None
) -> Iterator[Batch]:
    """The parts that were asked for, in the order of the file; all of it if none was."""
    if not regions and not bed:
        return iter(batches)
    return _cut(batches, _read_bed(bed) if bed else parse_regions(regions or []))


def parse_regions(regions: list[str]) -> Parts:
    parts: Parts = {}
    for text in regions:
        name, start, end = text, 0, _END
        if match := _REGION.fullmatch(text):
            first, last = parse_count(match[2]), parse_count(match[3]) if match[3] else _END
            if first is not None and last is not None:
                name, start, end = match[1], first - 1, min(last, _END)
        if not 0 <= start < end or re.fullmatch(r"\d{3}-\d+|000", text):
            raise UsageError(f"--region counts up from 1, with no commas in numbers, not {text!r}")
        parts.setdefault(name, []).append((start, end))
    return parts


def _read_bed(path: str) -> Parts:
    parts: Parts = {}
    try:
        with open_input(path) as file:
            lines = file.text().splitlines()
        for number, cells in enumerate(map(str.split, lines), 1):
            if not cells or cells[0] in ("track", "browser") or cells[0].startswith("#"):
                continue
            places = [int(cell) for cell in cells[1:3] if re.fullmatch("[0-9]{1,18}", cell)]
            if len(places) < 2 or places[0] > places[1]:
                raise DataError(f"line {number} is not a name, a start and an end; mend it")
            parts.setdefault(cells[0], []).append((places[0], places[1]))
    except DataError as error:
        raise DataError(f"--bed {path}: {error}") from error
    return parts


def _cut(batches: Iterable[Batch], parts: Parts) -> Iterator[Batch]:
    are_whole = all(part == (0, _END) for own in parts.values() for part in own)
    seen = set()
    for batch in batches:
        names = batch.labels["record"].tolist()
        seen |= parts.keys() & names
        rows = [(index, *part) for index, name in enumerate(names) for part in parts.get(name, ())]
        if not rows:
            continue
        owners, start, end = np.array(rows).T
        parents = batch.select(owners)
        if (beyond := (start >= parents.lengths) & (start > 0)).any():
            name, length = names[owners[beyond][0]], parents.lengths[beyond][0]
            raise DataError(f"a region starts past the end of {name}, at {length:,}; mend it")
        yield parents if are_whole else parents.cut(start, np.minimum(end, parents.lengths))
    if absent := [name for name in parts if name not in seen]:
        raise DataError(f"it has no record {absent[0]!r}; a name is the first word of a header")
