"""Formulas in one variable, as options take them."""

import numpy as np

from entcli import Array, UsageError, evaluate_expression


def evaluate(formula: str, option: str, name: str, values: Array) -> Array:
    """The formula at each value of its variable."""
    result = np.asarray(evaluate_expression(formula, option, {name: values}))
    if result.dtype.kind not in "biuf":
        raise UsageError(f"{option}: {formula[:60]!r} is no formula in {name}; it gives no number")
    result = np.broadcast_to(result.astype(float), values.shape)
    if not np.isfinite(result).all():
        where = values[~np.isfinite(result)].flat[0]
        raise UsageError(f"{option}: {formula[:60]!r} has no value at {name} = {where:g}")
    return result
