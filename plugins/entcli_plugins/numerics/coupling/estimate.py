"""An estimate of the information that two variables share."""

import math
from typing import Any, NamedTuple

import numpy as np


class Estimate(NamedTuple):
    """In bits. `bias` has been taken off already, and `error` is a rough standard error."""

    information: float
    bias: float
    error: float
    status: str


TOO_SHORT = Estimate(math.nan, math.nan, math.nan, "too short")


def approximate_error(bits: Any, least_variance: Any, points: Any) -> Any:
    """The standard error in bits, as for independent points.

    A point's term has the variance `least_variance`, in nats, where there is no dependence. Weak
    dependence adds twice the information to that, and strong dependence about 1.
    """
    variance = least_variance + np.minimum(np.maximum(2 * math.log(2) * bits, 0), 1)
    return np.sqrt(variance / points) / math.log(2)
