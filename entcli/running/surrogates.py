"""`--null`: each record beside surrogates of it, and what a rank test makes of the difference."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from entcli.compute.progress import note
from entcli.errors import DataError, UsageError
from entcli.plugin.registry import load
from entcli.plugin.words import split_command
from entcli.records.batch import Batch
from entcli.records.record import Array
from entcli.records.table import Table, concatenate, row_groups
from entcli.running.steps import Step

# A label that lasts only until the comparison. Surrogate 0 is the record itself.
SURROGATE = " surrogate"
_ROWS_AT_ONCE = 1 << 16
# A measure that the null keeps may still differ in its last digits, and that is a tie.
_TIE = 1e-11
_USUAL_LEVEL = 0.05


class NullModel:
    def __init__(self, line: str, count: int) -> None:
        name, options, bare = split_command(line)
        plugin = load(name)
        if plugin.command.kind != "mapping":
            raise UsageError(f"--null takes a mapping, such as shuffle, and {name} is none")
        if bare:
            raise UsageError(f"--null: {bare[0]} is no option of {name}")
        is_random = bool(plugin.command.chance)
        self.count = count if is_random else 1
        self.step = Step.of(plugin, options | ({"replicates": count} if is_random else {}))
        if self.step.variants[1:]:
            raise UsageError("--null takes one value for each option; run the others apart")
        self._labels = {"null_seed": self.step.drawn} if is_random and "seed" not in options else {}

    def groups(self, batches: Iterable[Batch]) -> Iterator[tuple[Batch, Array]]:
        """As many records at a time as are compared at once, and their places."""
        for batch in batches:
            for span in batch.cut_by_cost(np.ones(len(batch)), max(_ROWS_AT_ONCE // self.count, 1)):
                records = batch.select(span).with_labels(**self._labels)
                yield records, self.step.places(records)

    def with_surrogates(self, records: Batch, places: Array, replicates: range) -> Iterator[Batch]:
        """These surrogates of each record. With the first of them come the records themselves."""
        if replicates.start == 0:
            yield records.with_labels(**{SURROGATE: 0})
        made, expected = 0, len(records) * len(replicates)
        for batch in self.step.mapped_at(records, places, replicates):
            owners, numbers = np.divmod(made + np.arange(len(batch)), len(replicates))
            if (made := made + len(batch)) > expected:
                break
            labels = {name: column[owners] for name, column in records.labels.items()}
            yield replace(batch, labels=labels | {SURROGATE: replicates.start + numbers + 1})
        if made != expected:
            raise DataError(f"{self.step.name} does not give one record for each; it is no null")


def compared(table: Table, count: int) -> Table:
    """The records' own rows, with each main column set against that of their surrogates."""
    keys = [name for name in table.keys_of_rows if name != SURROGATE]
    groups, firsts = row_groups([table[name] for name in keys], table.height)
    is_own = table[SURROGATE] == 0
    own = table.take(np.flatnonzero(is_own))
    columns = {}
    for name, column in own.items():
        if name != SURROGATE:
            columns[name] = column
        if name in table.main:
            values = np.full((len(firsts), count + 1), np.nan)
            values[groups, table[SURROGATE]] = table[name]
            tested = _tested(column, values[groups[is_own], 1:])
            columns |= {f"{name}_{suffix}": each for suffix, each in tested.items()}
    return table.with_columns(columns)


def _tested(values: Array, nulls: Array) -> dict[str, Array]:
    finite = np.isfinite(nulls)
    with np.errstate(invalid="ignore", divide="ignore"):
        margin = _TIE * np.nan_to_num(abs(values), posinf=0)
        mean = np.where(finite, nulls, 0).sum(axis=1) / finite.sum(axis=1)
        squares = np.where(finite, (nulls - mean[:, np.newaxis]) ** 2, 0).sum(axis=1)
        deviation = np.sqrt(squares / np.maximum(finite.sum(axis=1) - 1, 0))
        score = np.where(deviation > margin, (values - mean) / deviation, np.nan)
    # A tie, or a surrogate with no value, counts on both sides and so against rejection.
    above = (nulls > (values + margin)[:, np.newaxis]).sum(axis=1)
    below = (nulls < (values - margin)[:, np.newaxis]).sum(axis=1)
    everything = nulls.shape[1] + 1
    p = np.minimum(2 * (everything - np.maximum(above, below)) / everything, 1)
    return {
        "null_mean": mean,
        "null_sd": deviation,
        "z": score,
        "p": np.where(np.isnan(values), np.nan, p),
    }


def with_q_values(tables: Iterable[Table], count: int) -> Iterator[Table]:
    """The whole table, with Benjamini and Hochberg's q beside each p."""
    if not (parts := list(tables)):
        return
    table = concatenate(parts)
    columns, tests = {}, 0
    for name, column in table.items():
        columns[name] = column
        if name.endswith("_p") and name[:-2] in table.main:
            order = column.argsort()[: np.count_nonzero(~np.isnan(column))]
            scaled = column[order] * len(order) / np.arange(1, len(order) + 1)
            columns[name[:-1] + "q"] = q = np.full(len(column), np.nan)
            q[order] = np.minimum.accumulate(scaled[::-1])[::-1]
            tests = max(tests, len(order))
    if count < (needed := round(2 * tests / _USUAL_LEVEL) - 1):
        note(
            f"{count} surrogates are too few for one row in {tests:,} to reach q ≤ {_USUAL_LEVEL} "
            f"on its own; that takes --null-count {needed}"
        )
    yield table.with_columns(columns)
