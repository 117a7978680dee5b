"""Labels: what each one tells apart, and whether it is text or a number."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

Label = str | int | float


class Scope(Enum):
    """What a label tells apart. Pooling and averaging collapse scopes, and keep the others."""

    FILE = "file"
    RECORD = "record"
    # One of the trials in which all the records of a file were measured together.
    EPOCH = "epoch"
    # A part of a record: a window or a region.
    WINDOW = "window"
    REPLICATE = "replicate"
    # A condition of the run: the value of a swept option, or a label that the user gave.
    SWEEP = "sweep"
    # It says how to repeat a random result, and is nothing to read that result against.
    SEED = "seed"


Scopes = Mapping[str, Scope]

_STANDARD_SCOPES = {"file": Scope.FILE, "record": Scope.RECORD} | dict.fromkeys(
    ["start", "end", "start_time", "end_time", "record_sd"], Scope.WINDOW
)
# These keep their meaning behind the name of a command, as in `shuffle_seed`.
_STANDARD_ENDINGS = {"replicate": Scope.REPLICATE, "seed": Scope.SEED}
ALWAYS_TEXT = ("record", "file")
_INTEGERS = re.compile(r"(?:(?:0|-?[1-9][0-9]{0,18})\n)*+")
_FLOATS = re.compile(
    r"(?:(?:-?[0-9]+(?:\.[0-9]+(?:e[-+]?[0-9]+)?|e[-+]?[0-9]+)|0|-?[1-9][0-9]{0,14})\n)*+"
)


def get_standard_scope(name: str) -> Scope:
    """The scope of a label that states none, as those in saved text need not."""
    ending = name.rpartition("_")[2]
    return _STANDARD_SCOPES.get(name) or _STANDARD_ENDINGS.get(ending, Scope.SWEEP)


def complete_scopes(names: Iterable[str], stated: Scopes) -> dict[str, Scope]:
    """The scope of each of these labels."""
    return {name: stated.get(name) or get_standard_scope(name) for name in names}


def parse_label(name: str, cells: Sequence[str]) -> NDArray[Any]:
    """A label's values: numbers if all are written as entcli writes numbers, and else text.

    So `7` and `0.5` are numbers, and `007` is text.
    """
    if name not in ALWAYS_TEXT:
        listed = "\n".join([*cells, ""])
        if _INTEGERS.fullmatch(listed):
            with suppress(OverflowError):
                return np.array(cells, np.int64)
        if _FLOATS.fullmatch(listed):
            return np.array(cells, np.float64)
    return np.array(cells, object)
