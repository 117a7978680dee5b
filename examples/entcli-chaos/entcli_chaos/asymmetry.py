from typing import Annotated

import numpy as np

from entcli import Array, Columns, Option, Series, estimator, kernel


@estimator(axis="lag", main=["asymmetry"], units={"lag": "steps"})
def asymmetry(
    series: Series,
    max_lag: Annotated[int, Option("Every lag from 1 to this.", min=1, max=10**6)] = 10,
) -> Columns:
    """Time-reversal asymmetry: the skewness of x(i + lag) − x(i), about zero.

    It vanishes for a linear Gaussian process, so `--null phase` makes it a test of that.

    Example: entcli chaos-logistic then chaos-asymmetry --max-lag 5
    """
    found = np.empty(max_lag)
    _skewnesses(series.values, found)
    return {"lag": np.arange(1, max_lag + 1), "asymmetry": found}


@kernel
def _skewnesses(values: Array, found: Array) -> None:
    """A kernel allocates nothing, so it is given the array to fill. In it, 0 / 0 is NaN."""
    for lag in range(1, len(found) + 1):
        count = squares = cubes = 0.0
        for index in range(lag, len(values)):
            step = values[index] - values[index - lag]
            if not np.isnan(step):
                count, squares, cubes = count + 1, squares + step**2, cubes + step**3
        found[lag - 1] = cubes / count / (squares / count) ** 1.5
