"""The resolution with which a series was recorded."""

from dataclasses import dataclass

import numpy as np

from entcli import Array

_SAMPLE = 1 << 14
# With fewer ties than this share, the grid is too fine to matter.
_LEAST_TIES = 0.1
_LEAST_STEP = 1e-12
_MOST_NOISE = 0.25


@dataclass(frozen=True)
class Grid:
    """Values that lie whole steps from an origin."""

    origin: float
    step: float

    @property
    def noise(self) -> float:
        """The variance that rounding to the grid adds."""
        return self.step**2 / 12

    def is_coarse(self, error: float) -> bool:
        """Whether values with this error of prediction stick to their levels.

        Rounding them is then not like adding white noise.
        """
        return self.noise > _MOST_NOISE * error**2

    def snap(self, values: Array) -> Array:
        return self.origin + self.step * np.rint((values - self.origin) / self.step)


def find_grid(values: Array) -> Grid | None:
    """The grid of most of these values from −1 to 1, to within a second rounding as text."""
    sample = values[:: len(values) // _SAMPLE + 1]
    sample = np.sort(sample[~np.isnan(sample)])
    rises = sample[1:] - sample[:-1]
    if not 0 < np.count_nonzero(rises) < (1 - _LEAST_TIES) * len(rises):
        return None
    rises = np.sort(rises[rises > 0])
    # A few values may lie off the grid, such as those that were put in for artefacts.
    typical = rises[len(rises) // 4]
    step = rises[abs(rises - typical) <= typical / 2].mean()
    if step < _LEAST_STEP:
        return None
    is_whole = abs(rises - step * np.rint(rises / step)) < step / 5
    return Grid(sample[len(sample) // 2], step) if is_whole.mean() > 0.75 else None
