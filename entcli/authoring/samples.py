"""The records and files that a plugin is tried on."""

import numpy as np

from entcli.records.batch import Batch, SeriesBatch
from entcli.records.record import GAP, Record, Series, Symbols

_LENGTHS = (600, 350, 600, 900)

DAMAGED_FILES = {
    "a line of prose": b"Nothing to see here.\n",
    "random bytes": np.random.default_rng(1).bytes(3000),
    "one line end": b"\n",
}


def make_usual_records(kind: type[Batch], are_aligned: bool) -> list[list[Record]]:
    """Sets of records, of which a plugin has to take one. One record of each has gaps."""
    rng = np.random.default_rng(1)
    sets: list[list[Record]] = []
    for alphabet in [()] if kind is SeriesBatch else [tuple("ACGT"), tuple("01")]:
        sets.append([])
        for number, length in enumerate(_LENGTHS[:1] * len(_LENGTHS) if are_aligned else _LENGTHS):
            labels = {"record": f"sample{number}"}
            gaps = rng.random(length) < (0.01 if number == 1 else 0)
            if alphabet:
                codes = np.where(gaps, GAP, rng.integers(len(alphabet), size=length))
                sets[-1].append(Symbols(codes, alphabet, {**labels}))
            else:
                values = np.where(gaps, np.nan, 1 + rng.normal(size=length) / 5)
                sets[-1].append(Series(values, np.arange(length) / 8, {**labels}))
    return sets


def make_awkward_records(like: Record) -> dict[str, Record]:
    """Of the same kind. Real files have them all."""
    shapes = {
        "an empty record": [],
        "a record of one value": [0],
        "a constant record": [0] * 200,
        "a record of nothing but gaps": [GAP] * 200,
    }
    if isinstance(like, Symbols):
        return {name: Symbols(np.array(x, int), like.alphabet) for name, x in shapes.items()}
    return {
        name: Series(np.where(np.equal(x, GAP), np.nan, 1.0), np.arange(len(x)) / 8)
        for name, x in shapes.items()
    }
