"""From the estimators' results to one table, with labels, sizes and unique column names."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from entcli.records.labels import Scope
from entcli.records.record import Array
from entcli.records.schema import LABELS, SIZE
from entcli.records.table import Table, concatenate
from entcli.running.estimating import Result
from entcli.running.joining import align_results
from entcli.running.samples.base import Estimates
from entcli.running.steps import Step, Variant


class Rows(NamedTuple):
    """A table, with the sample and the draw of each row.

    `objections` has a status for each sample whose resamples are not to be trusted.
    """

    table: Table
    samples: Array
    draws: Array
    objections: Mapping[int, str]

    def take(self, rows: Array) -> "Rows":
        return Rows(self.table.take(rows), self.samples[rows], self.draws[rows], self.objections)


def concatenate_rows(parts: Sequence[Rows]) -> Rows:
    """All their rows, sample by sample and otherwise in the order given."""
    if len(parts) == 1:
        return parts[0]
    tables, samples, draws, objections = zip(*parts, strict=True)
    merged = {sample: status for each in objections for sample, status in each.items()}
    rows = Rows(concatenate(tables), np.concatenate(samples), np.concatenate(draws), merged)
    return rows.take(rows.samples.argsort(kind="stable"))


def tabulate(estimators: list[Step], estimates: Estimates) -> Rows:
    """A sample's rows at every point of the sweeps adjoin."""
    sweeps = [
        zip(step.variants, results, strict=True)
        for step, results in zip(estimators, estimates.results, strict=True)
    ]
    return concatenate_rows([_tabulate_point(estimators, estimates, x) for x in product(*sweeps)])


def _tabulate_point(
    estimators: list[Step], estimates: Estimates, point: Sequence[tuple[Variant, Result]]
) -> Rows:
    results = align_results([result for _, result in point], [step.name for step in estimators])
    first, owners = results[0]
    axes = {name: first[name] for name in first.axis}
    columns = {name: values[owners] for name, values in estimates.labels.items()}
    schema = {name: LABELS[scope] for name, scope in estimates.scopes.items()}
    for step, (variant, _) in zip(estimators, point, strict=True):
        for option, value in variant.labels.items():
            name = step.name_label(option, [*columns, *axes])
            columns[name], schema[name] = np.full(len(owners), value), LABELS[Scope.SWEEP]
    columns |= {name: values[owners] for name, values in estimates.sizes.items()} | axes
    schema |= dict.fromkeys(estimates.sizes, SIZE) | {name: first.schema[name] for name in axes}
    for step, (table, _) in zip(estimators, results, strict=True):
        titles = {}
        for name in table:
            if name not in axes:
                titles[name] = step.find_free_name(name, columns)
                columns[titles[name]] = table[name]
        for name, title in titles.items():
            schema[title] = column = table.schema[name]
            if column.status and (column.of or column.status != titles["status"]):
                schema[title] = column._replace(
                    status=titles["status"], of=column.of and titles[column.of]
                )
    return Rows(Table(columns, schema), estimates.samples[owners], estimates.draws[owners], {})
