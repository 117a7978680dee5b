"""The slopes of log F on log n, and whether they can be trusted."""

import numpy as np

from entcli import Array, Columns, statuses
from entcli_plugins.numerics.common.fitting import find_fit_range, fit_lines
from entcli_plugins.numerics.fluctuations.multifractal import compute_width

# F grows with n. It drops by this factor only if one value dominates it, and the boxes of some
# sizes end before that value.
_STEEPEST_DROP = 10


def fit_exponents(
    sizes: Array, found: Array, boxes: Array, wanted: Array, least: int, q: Array | None
) -> Columns:
    """`alpha`, or else the width and h at each q. F is by record, q and size."""
    fits = [_fit_slope(sizes, curves, boxes, wanted, least) for curves in found.swapaxes(0, 1)]
    if q is None:
        return fits[0]
    exponents = np.column_stack([fit["alpha"] for fit in fits])
    width = {"width": compute_width(q, exponents)} if len(q) > 2 else {}
    names = [f"h_{np.format_float_positional(power, trim='-')}" for power in q]
    # The highest q has a slope if any has.
    ends = {name: fits[-1][name] for name in ("fit_from", "fit_to")}
    status = combine_statuses([fit["status"] for fit in fits])
    status[(status == "constant") & (found > 0).any(axis=(1, 2))] = "no fluctuation"
    return width | dict(zip(names, exponents.T, strict=True)) | ends | {"status": status}


def combine_statuses(verdicts: list[Array]) -> Array:
    """For each record, the first that is not `ok`."""
    return np.select([each != "ok" for each in verdicts], verdicts, "ok")


def _fit_slope(sizes: Array, found: Array, boxes: Array, wanted: Array, least: int) -> Columns:
    """The slope over all the wanted sizes, or none."""
    is_uncovered = (wanted & (boxes == 0)).any(axis=1) | (wanted.sum(axis=1) < 2)
    is_flat = (wanted & (found == 0)).any(axis=1)
    is_lost = (wanted & ~np.isfinite(found)).any(axis=1)
    used = wanted & ~(is_uncovered | is_flat | is_lost)[:, np.newaxis]
    slope, _, _ = fit_lines(np.log(sizes), np.log(np.where(used, found, 1)), used)
    highest = np.maximum.accumulate(np.where(used, found, 0), axis=1)
    fit_from, fit_to = find_fit_range(sizes, used)
    status = statuses(
        (is_flat & ~(found > 0).any(axis=1), "constant"),
        (is_uncovered, "too short"),
        (is_lost, "out of range"),
        (is_flat, "no fluctuation"),
        ((used & (found < highest / _STEEPEST_DROP)).any(axis=1), "outlier"),
        ((wanted & (boxes < least)).any(axis=1), "undersampled"),
    )
    return {"alpha": slope, "fit_from": fit_from, "fit_to": fit_to, "status": status}
