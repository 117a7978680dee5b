"""What counts as a template."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from entcli import Array

MAX_M = 1000


@dataclass(frozen=True)
class Templates:
    """With `whole`, only those are counted that exist at both lengths, as in sample entropy."""

    m: int
    delay: int
    circular: bool = False
    whole: bool = False

    @cached_property
    def offsets(self) -> Array:
        """The kernels want three coordinates or more, and taking one twice changes nothing."""
        return np.array([0, 0, self.delay]) if self.m == 1 else np.arange(self.m + 1) * self.delay
