import re
from typing import Annotated, Any

import numpy as np

from entcli import (
    NOTHING_INHERITED,
    Array,
    Columns,
    Inherited,
    Option,
    SeriesBatch,
    UsageError,
    estimator,
    parse_count,
    statuses,
)
from entcli_plugins.numerics.common import axes
from entcli_plugins.numerics.common.fitting import find_fit_range, fit_lines
from entcli_plugins.numerics.fluctuations.detrending import compute_fluctuations

SMALLEST = 4
LEAST_BOXES = 4


@estimator(
    main=["F", "alpha"],
    axis="n",
    log=["n", "F"],
    whole=["fit_from", "fit_to"],
    chooses={"fit_from": max, "fit_to": min},
)
def dfa(
    records: SeriesBatch,
    sizes: Annotated[
        list[int] | None,
        Option("The box sizes; by default log-spaced from 4 to a quarter of the record.", min=3),
    ] = None,
    order: Annotated[int, Option("The degree of the trend in each box.", min=1, max=2)] = 1,
    ranges: Annotated[
        list[str] | None, Option("Fit the summary over these sizes, as 4:16,16:64.")
    ] = None,
    summary: bool = False,
    inherited: Inherited = NOTHING_INHERITED,
) -> Columns:
    """Detrended fluctuation analysis, of a series or of two symbols.

    F(n) is the root mean square of the running sum about its trend in boxes of n values, laid from
    the start. It grows as n^alpha: 0.5 without correlations, 1 for 1/f noise. With several
    ranges, the summary has a column for each, such as alpha_4_16.

    Example: entcli purine examples/lambda_phage.fa then dfa --summary --ranges 4:100,100:5000
    """
    limits = [_parse_range(text) for text in ranges or []]
    if chosen := inherited.choices:
        limits = [(int(chosen["fit_from"]), int(chosen["fit_to"]))]
    largest = np.maximum(records.lengths // LEAST_BOXES, SMALLEST)
    grid = (
        np.unique(sizes)
        if sizes
        else axes.make_log_steps(2 * int(largest.max()))[SMALLEST - 1 : -1]
    )
    if not sizes:
        grid = grid[grid <= largest.max()]
        grid = np.union1d(grid, np.array(limits, int)) if summary else grid
    axes.require_rows(len(records), len(grid))
    found, boxes = compute_fluctuations(records, grid, order)
    if summary:
        usable = (found > 0) & (boxes >= (1 if sizes else LEAST_BOXES))
        return _fit_exponents(grid, found, usable, boxes.any(axis=1), limits)
    if sizes:
        rows = axes.repeat_rows(len(records), np.arange(len(grid)))
    else:
        rows = axes.list_rows_up_to(grid.searchsorted(largest, "right") - 1, np.arange(len(grid)))
    status = statuses((boxes[rows] == 0, "too short"), (boxes[rows] < LEAST_BOXES, "undersampled"))
    return {"record": rows[0], "n": grid[rows[1]], "F": found[rows], "status": status}


def _fit_exponents(
    sizes: Array, found: Array, usable: Array, has_boxes: Any, limits: list[tuple[int, int]]
) -> Columns:
    columns: Columns = {}
    for first, last in limits or [(sizes[0], sizes[-1])]:
        used = usable & (first <= sizes) & (sizes <= last)
        slope, _, _ = fit_lines(np.log(sizes), np.log(np.where(used, found, 1)), used)
        if limits[1:]:
            columns[f"alpha_{first}_{last}"] = slope
        else:
            fit_from, fit_to = find_fit_range(sizes, used)
            columns = {"alpha": slope, "fit_from": fit_from, "fit_to": fit_to}
    undefined = np.isnan(list(columns.values())).any(axis=0)
    is_constant = has_boxes & ~(found > 0).any(axis=1)
    return columns | {"status": statuses((is_constant, "constant"), (undefined, "too short"))}


def _parse_range(text: str) -> tuple[int, int]:
    first, last, *rest = (parse_count(word) or 0 for word in [*re.split("[:-]", text), ""])
    if len(rest) == 1 and 3 <= first < last < 2**63:
        return first, last
    raise UsageError(f"--ranges are written as 4:16, rising from 3 or more, not {text!r}")
