from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from entcli import (
    Array,
    Columns,
    DataError,
    Option,
    SymbolBatch,
    Tally,
    UsageError,
    estimator,
    statuses,
)
from entcli_plugins.numerics import toeplitz
from entcli_plugins.numerics.memory_equation import MemoryEquation, weak_series
from entcli_plugins.numerics.pair_tables import Tables, pair_rows
from entcli_plugins.numerics.pairs import MAX_LAG, PairCounts, counted_pairs
from entcli_plugins.numerics.power_law import fitted_tail
from entcli_plugins.numerics.window_sums import WindowSums, window_sums

# Past this share of variance explained by chance alone, the system is all but singular.
MOST_NOISE = 0.5


@dataclass(frozen=True)
class Counts:
    pairs: PairCounts
    windows: WindowSums | None

    def __add__(self, other: "Counts") -> "Counts":
        windows = self.windows + other.windows if self.windows and other.windows else None
        return Counts(self.pairs + other.pairs, windows)


@estimator(main=["F", "exponent"], axis=("lag", "a", "b"))
def memory(
    records: SymbolBatch,
    order: Annotated[int, Option("The longest lag in the memory.", min=1, max=MAX_LAG)] = 1000,
    method: Annotated[
        Literal["exact", "weak", "variance"],
        Option("Solve exactly, by the series for weak correlations, or from the variance D(L)."),
    ] = "exact",
    terms: Annotated[int, Option("Terms of the series, for --method weak.", min=1, max=100)] = 1,
    fit_from: Annotated[
        int | None, Option("First lag of the summary's fit; by default 100, or order / 10.", min=1)
    ] = None,
    fit_to: Annotated[int | None, Option("Its last lag; by default 0.7 order.", min=1)] = None,
    summary: bool = False,
) -> Tally[Counts]:
    """The memory function F of the additive Markov chain with these correlations.

    For two symbols, P(1 | past) = ā + Σ F(r) (a(i − r) − ā). For more, there is a row for each
    pair: F is what b, at that lag, adds to the probability of a. `chain` can read the table. The
    summary is the power law F = amplitude × r^−exponent in the tail.

    Example: entcli purine examples/lambda_phage.fa then memory --order 10
    """
    first, last = fit_from or max(min(100, order // 10), 1), fit_to or max(int(0.7 * order), 1)
    if summary and not first <= last <= order:
        raise UsageError(f"the fit from lag {first} to {last} must lie within --order {order}")
    if method == "variance" and len(records.alphabet) > 2:
        raise DataError("--method variance is for two symbols; leave it out, or map them to two")

    def solved(pairs: PairCounts, windows: WindowSums | None) -> tuple[Array, Array]:
        return _solved(pairs, order, terms if method == "weak" else None, windows)

    def finish(counts: Counts) -> Columns:
        def own_windows(samples: Array) -> WindowSums | None:
            return counts.windows and counts.windows.select(samples)

        def tables(samples: Array, pairs: PairCounts) -> Tables:
            predictors, status = solved(pairs, own_windows(samples))
            if len(records.alphabet) > 2 and pairs.singles.size:
                predictors = MemoryEquation(pairs).coordinates.memory(predictors)
            if not predictors.size:
                constant = np.where(status == "order too high", np.nan, 0).reshape(-1, 1, 1, 1)
                predictors = np.broadcast_to(constant, (*predictors.shape[:2], 1, 1))
            return {"F": predictors}, np.broadcast_to(status[:, np.newaxis], predictors.shape[:2])

        if not summary:
            rows = pair_rows(counts.pairs, records.alphabet, np.arange(1, order + 1), tables)
            # A record with no memory says so at the first lag, not at every one.
            kept = (rows["lag"] == 1) | ~np.isnan(rows["F"])
            return rows if kept.all() else {name: column[kept] for name, column in rows.items()}
        persistence = np.zeros((len(counts.pairs.singles), order))
        noise, status = np.ones(len(persistence)), np.empty(len(persistence), object)
        for samples, pairs in counts.pairs.by_size():
            predictors, status[samples] = solved(pairs, own_windows(samples))
            if k := predictors.shape[2]:
                persistence[samples] = np.einsum("srii->sr", predictors) / k
                noise[samples] = (k * pairs.singles.sum(axis=1)) ** -0.5
        tail = fitted_tail(persistence, noise, first, last)
        return tail | {"status": np.where(status == "ok", tail["status"], status)}

    windows = window_sums(records, np.arange(1, order + 2)) if method == "variance" else None
    return Tally(Counts(counted_pairs(records, order), windows), finish)


def _solved(
    pairs: PairCounts, order: int, terms: int | None, windows: WindowSums | None
) -> tuple[Array, Array]:
    """The memory in k coordinates, by sample and lag, and each sample's status.

    If no sample has a memory, there is only one lag of NaN.
    """
    samples, k = len(pairs.singles), max(pairs.singles.shape[1] - 1, 0)
    equation = MemoryEquation(pairs)
    has_order = pairs.lags == order and pairs.singles.size
    solvable = equation.noise[:, -1] < MOST_NOISE if has_order else np.zeros(samples, bool)
    if not solvable.any():
        return np.full((samples, 1, k, k), np.nan), np.full(samples, "order too high", object)
    predictors = np.full((samples, order, k, k), np.nan)
    if k:
        correlations = equation.correlations()
        if windows:
            # The correlation is the second difference of D, and D(0) = 0.
            variances = np.pad(windows.variances(), [(0, 0), (1, 0)])
            normalised = np.diff(variances, 2) / (2 * variances[:, 1:2]) * equation.taper
            correlations = normalised[..., np.newaxis, np.newaxis]
        own = solvable if terms else solvable & (equation.last_regular() >= order)
        if own.any():
            known = correlations[own]
            predictors[own] = weak_series(known, terms) if terms else toeplitz.solve(known, known)
    status = statuses(
        (~solvable, "order too high"),
        (np.isnan(predictors).any(axis=(1, 2, 3)), "diverges" if terms else "singular"),
        (equation.carried < order, "undersampled"),
    )
    return predictors, status
