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
    Stretches,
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
# F is too low in smaller boxes even for white noise, so by default the fit starts here.
FIRST_FITTED = 10
# A range of up to so many sizes is fitted at every one.
SHORT_RANGE = 100
# F grows with n. It drops so far only if one value rules it, and some sizes' boxes leave that out.
STEEPEST_DROP = 10


def _find_trusted(rows: Columns, stretches: Stretches, _options: dict[str, Any]) -> Columns:
    """In a larger box, the stretch that is left out would be bridged."""
    return {"F": rows["n"] <= 2 * stretches.length} if "F" in rows else {}


@estimator(
    main=["F", "alpha"],
    axis="n",
    log=["n", "F"],
    whole=["fit_from", "fit_to"],
    chooses={"fit_from": max, "fit_to": min},
    ci_holds=_find_trusted,
)
def dfa(
    records: SeriesBatch,
    sizes: Annotated[
        list[int] | None,
        Option("The box sizes; by default log-spaced from 4 to a quarter of the record.", min=3),
    ] = None,
    order: Annotated[int, Option("The degree of the trend in each box.", min=1, max=2)] = 1,
    ranges: Annotated[
        list[str] | None,
        Option("Fit the summary over these sizes, as 4:16,16:64; by default from 10 up."),
    ] = None,
    summary: bool = False,
    inherited: Inherited = NOTHING_INHERITED,
) -> Columns:
    """Detrended fluctuation analysis, of a series or of two symbols.

    F(n) is the root mean square of the running sum about its trend in boxes of n values, laid from
    the start. It grows as n^alpha: 0.5 without correlations, 1 for 1/f noise. With several
    ranges, the summary has a column for each, such as alpha_4_16. Short gaps are bridged.

    Example: entcli purine examples/lambda_phage.fa then dfa --summary --ranges 4:100,100:5000
    """
    limits = [_parse_range(text) for text in ranges or []]
    largest = np.maximum(records.lengths // LEAST_BOXES, SMALLEST)
    if sizes:
        grid = np.unique(sizes)
    else:
        grid = axes.make_log_steps(2 * int(largest.max()))[SMALLEST - 1 : -1]
        grid = grid[grid <= largest.max()]
    if summary and limits:
        return _fit_ranges(records, order, limits, grid if sizes else None)
    found, boxes = compute_fluctuations(records, grid, order)
    if summary:
        wanted = _choose_sizes(grid, boxes, bool(sizes), inherited)
        columns = _fit_exponent(grid, found, boxes, wanted, 1 if sizes else LEAST_BOXES)
        is_biased = (columns["status"] == "ok") & (columns["fit_from"] < FIRST_FITTED)
        columns["status"][is_biased & (not sizes)] = "undersampled"
        return columns
    if sizes:
        rows = axes.repeat_rows(len(records), np.arange(len(grid)))
    else:
        rows = axes.list_rows_up_to(grid.searchsorted(largest, "right") - 1, np.arange(len(grid)))
    status = statuses((boxes[rows] == 0, "too short"), (boxes[rows] < LEAST_BOXES, "undersampled"))
    return {"record": rows[0], "n": grid[rows[1]], "F": found[rows], "status": status}


def _choose_sizes(sizes: Array, boxes: Array, are_given: bool, inherited: Inherited) -> Array:
    """By record, the sizes to fit where no range is named."""
    if chosen := inherited.choices:
        return np.broadcast_to(
            (chosen["fit_from"] <= sizes) & (sizes <= chosen["fit_to"]), boxes.shape
        )
    if are_given:
        return boxes > 0
    usable = boxes >= LEAST_BOXES
    has_room = (usable & (sizes >= 2 * FIRST_FITTED)).any(axis=1, keepdims=True)
    return usable & (~has_room | (sizes >= FIRST_FITTED))


def _fit_ranges(
    records: SeriesBatch, order: int, limits: list[tuple[int, int]], given: Array | None
) -> Columns:
    """A range is the same for all records, so there is nothing for one to inherit."""
    grids = [_list_sizes(first, last, given) for first, last in limits]
    sizes = np.unique(np.concatenate(grids))
    found, boxes = compute_fluctuations(records, sizes, order)
    least = LEAST_BOXES if given is None else 1
    fits = [
        _fit_exponent(
            sizes, found, boxes, np.broadcast_to(np.isin(sizes, grid), found.shape), least
        )
        for grid in grids
    ]
    if len(fits) == 1:
        return fits[0]
    alphas = {f"alpha_{a}_{b}": fit["alpha"] for (a, b), fit in zip(limits, fits, strict=True)}
    verdicts = [fit["status"] for fit in fits]
    return alphas | {"status": np.select([each != "ok" for each in verdicts], verdicts, "ok")}


def _list_sizes(first: int, last: int, given: Array | None) -> Array:
    if given is not None:
        sizes = given[(first <= given) & (given <= last)]
        if len(sizes) < 2:
            raise UsageError(f"the range {first}:{last} holds fewer than two of --sizes; widen it")
        return sizes
    if last - first < SHORT_RANGE:
        return np.arange(first, last + 1)
    steps = axes.make_log_steps(last)
    return np.r_[first, steps[steps > first]]


def _fit_exponent(sizes: Array, found: Array, boxes: Array, wanted: Array, least: int) -> Columns:
    """The slope over all the wanted sizes, or none."""
    is_uncovered = (wanted & (boxes == 0)).any(axis=1) | (wanted.sum(axis=1) < 2)
    is_flat = (wanted & (found == 0)).any(axis=1)
    used = wanted & ~(is_uncovered | is_flat)[:, np.newaxis]
    slope, _, _ = fit_lines(np.log(sizes), np.log(np.where(used, found, 1)), used)
    highest = np.maximum.accumulate(np.where(used, found, 0), axis=1)
    fit_from, fit_to = find_fit_range(sizes, used)
    status = statuses(
        (is_flat & ~(found > 0).any(axis=1), "constant"),
        (is_uncovered, "too short"),
        (is_flat, "no fluctuation"),
        ((used & (found < highest / STEEPEST_DROP)).any(axis=1), "outlier"),
        ((wanted & (boxes < least)).any(axis=1), "undersampled"),
    )
    return {"alpha": slope, "fit_from": fit_from, "fit_to": fit_to, "status": status}


def _parse_range(text: str) -> tuple[int, int]:
    first, last, *rest = (parse_count(word) or 0 for word in [*re.split("[:-]", text), ""])
    if len(rest) == 1 and 3 <= first < last <= 10**15:
        return first, last
    raise UsageError(f"--ranges are written as 4:16, rising from 3 or more, not {text!r}")
