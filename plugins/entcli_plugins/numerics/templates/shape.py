"""What counts as a template."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from entcli import Array

MAX_M = 1000


@dataclass(frozen=True)
class Templates:
    """m values, `delay` apart. With `whole`, one counts only if its value m + 1 exists too."""

    m: int
    delay: int
    circular: bool = False
    whole: bool = False

    @property
    def offsets(self) -> Array:
        """How far each value of a template of length m + 1 lies from its first."""
        return _list_offsets(self.m, self.delay)


@lru_cache
def _list_offsets(m: int, delay: int) -> Array:
    """The kernels want three coordinates or more, and taking one twice changes nothing."""
    return np.array([0, 0, delay]) if m == 1 else np.arange(m + 1) * delay
