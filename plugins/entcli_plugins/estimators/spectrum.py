from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from entcli import (
    Array,
    Columns,
    DataError,
    Duration,
    Option,
    Series,
    Stretches,
    Symbols,
    Tally,
    UsageError,
    estimator,
    require_memory,
    statuses,
)
from entcli_plugins.numerics.signals.clock import find_rate, list_steps, require_times
from entcli_plugins.numerics.spectra.peaks import find_background, find_peak
from entcli_plugins.numerics.spectra.welch import Periodograms, sum_periodograms
from entcli_plugins.readers.definitions.ranges import parse_range

# Periods of 2, 3, 4, 5, 6, 8, 10, 12 and 24 all fit it a whole number of times.
SEGMENT = 1200
# By default, a segment holds so many of the longest period that is asked for.
CYCLES = 4
MOST_SYMBOLS = 256


def _find_trusted(rows: Columns, stretches: Stretches, options: dict[str, Any]) -> Columns:
    """A gap takes out every segment that it touches, and the highest peak may be any by chance."""
    segment = options["segment"] if type(options["segment"]) is int else SEGMENT
    holds = "ratio" not in rows and 2 * segment <= stretches.length
    return dict.fromkeys(["ratio", "power"], holds)


@estimator(
    axis="frequency",
    main=["ratio", "power"],
    log=["power"],
    ci_holds=_find_trusted,
    sees_only="spectrum",
)
def spectrum(
    record: Symbols | Series,
    segment: Annotated[
        int | None,
        Option(
            "A length or a time; by default 1200, or more for --periods.", min=4, durations=True
        ),
    ] = None,
    periods: Annotated[str | None, Option("Only the periods in this range, as 8:14.")] = None,
    summary: bool = False,
) -> Tally[Periodograms]:
    """The power at each frequency, of a series or of symbols, by Welch's method.

    Periods are in seconds if there is a time axis, and else in places. The summary is the highest
    peak: its period, its power, and the `ratio` of that to the background about it.

    Example: entcli spectrum examples/lambda_phage.fa --summary --periods 2:20
    """
    limits = parse_range("--periods", periods) if periods else (0.0, np.inf)
    if isinstance(record, Symbols) and len(record.alphabet) > MOST_SYMBOLS:
        raise DataError(f"it has over {MOST_SYMBOLS} different symbols; choose some with `motif`")
    if isinstance(segment, Duration):
        require_times(record)
    rate, is_uneven = _find_sampling(record)
    length = _choose_segment(segment, limits, rate)
    require_memory(125 * length, length, "values a segment", "shorten --segment or --periods")
    sums = replace(sum_periodograms(record, length), rate=rate, is_uneven=is_uneven)
    return Tally(sums, lambda total: (_summarise if summary else _tabulate)(total, limits))


def _find_sampling(record: Symbols | Series) -> tuple[float, bool]:
    """The rate, and whether any step is far from the usual one."""
    if not isinstance(record, Series) or record.time is None:
        return 1.0, False
    if np.isnan(rate := find_rate(record)):
        return 1.0, True
    return rate, bool((abs(list_steps(record) * rate - 1) > 0.75).any())


def _choose_segment(given: int | None, limits: tuple[float, float], rate: float) -> int:
    if given:
        return max(round(given * rate), 4) if isinstance(given, Duration) else given
    longest = max(limit for limit in limits if limit < np.inf) * rate
    return SEGMENT * 2 ** int(np.ceil(np.log2(max(CYCLES * longest / SEGMENT, 1))))


def _list_bins(total: Periodograms, limits: tuple[float, float]) -> Array:
    bins = np.arange(1, total.segment // 2 + 1)
    periods = total.segment / (bins * total.rate)
    wanted = bins[(limits[0] * (1 - 1e-9) <= periods) & (periods <= limits[1] * (1 + 1e-9))]
    if not len(wanted) and total.longest:
        raise UsageError(
            f"none of its periods, from {periods[-1]:g} to {periods[0]:g}, lies within --periods; "
            "widen the range, or lengthen --segment"
        )
    return wanted if len(wanted) else bins[:1]


def _fold(total: Periodograms, density: Array, bins: Array) -> Array:
    """Each frequency but the highest stands for its negative too."""
    return density[bins] * np.where(2 * bins == total.segment, 1, 2)


def _judge(total: Periodograms) -> str:
    return "gaps" if total.needs_gaps else "uneven times" if total.is_uneven else "ok"


def _tabulate(total: Periodograms, limits: tuple[float, float]) -> Columns:
    bins = _list_bins(total, limits)
    power = _fold(total, total.compute_density(), bins)
    is_short, is_lost = bins * total.longest < total.segment, ~np.isfinite(power)
    verdict = np.full(len(bins), True), _judge(total)
    return {
        "frequency": bins * total.rate / total.segment,
        "period": total.segment / (bins * total.rate),
        "power": np.where(is_short | is_lost, np.nan, power),
        "status": statuses((is_short, "too short"), (is_lost, "out of range"), verdict),
    }


def _summarise(total: Periodograms, limits: tuple[float, float]) -> Columns:
    density, bins = total.compute_density(), _list_bins(total, limits)
    # Taking out the mean bends the spectrum down below two cycles a segment, into a false peak.
    bins = bins[bins * total.longest >= 2 * total.segment]
    nothing = dict.fromkeys(["frequency", "period", "power", "background", "ratio"], np.nan)
    if not len(bins) or not np.isfinite(density).all():
        return nothing | {"status": "out of range" if len(bins) else "too short"}
    if not (found := find_peak(density, np.isin(np.arange(len(density)), bins))):
        return nothing | {"status": "no peak" if density.any() else "constant"}
    peak, place = found
    period = float(np.clip(total.segment / (place * total.rate), *limits))
    background = find_background(density, peak, total.segment / total.longest)
    power = _fold(total, density, np.array(peak)).item()
    ratio = density[peak].item() / background if background else np.inf
    values = 1 / period, period, power, 2 * background, ratio
    return dict(zip(nothing, values, strict=True)) | {"status": _judge(total)}
