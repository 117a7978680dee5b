"""From what the estimators returned to one table, with labels, sizes and unique column names."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from entcli.records.batch import make_column
from entcli.records.labels import Label
from entcli.records.record import Array
from entcli.records.table import Columns, Table, concatenate, find_row_owners
from entcli.running.joining import Rows, join_rows
from entcli.running.steps import Step


@dataclass(frozen=True)
class Samples:
    """The records or pools that were measured. `void` marks those with too many gaps."""

    labels: dict[str, Array]
    sizes: dict[str, Array]
    void: Array


def tabulated(steps: list[Step], samples: Samples, results: list[list[Columns]]) -> Table:
    """`results` is by step and variant. A sample's rows at every point of the sweeps adjoin."""
    choices = [
        [
            (variant.labels, _rows(step, result, samples.void))
            for variant, result in zip(step.variants, own, strict=True)
        ]
        for step, own in zip(steps, results, strict=True)
    ]
    tables, owners = zip(*(_point(steps, samples, each) for each in product(*choices)), strict=True)
    table = concatenate(tables)
    return table.take(np.concatenate(owners).argsort(kind="stable")) if tables[1:] else table


def _point(
    steps: list[Step], samples: Samples, point: tuple[tuple[dict[str, Label], Rows], ...]
) -> tuple[Table, Array]:
    """The rows at one point of the sweeps, and the sample that each belongs to."""
    owners, axes, measured = join_rows([rows for _, rows in point])
    columns = {name: column[owners] for name, column in samples.labels.items()}
    for step, (swept, _) in zip(steps, point, strict=True):
        for name, value in swept.items():
            columns[step.label_name(name, [*columns, *axes])] = np.full(len(owners), value)
    keys = (*columns, *axes)
    columns |= {name: column[owners] for name, column in samples.sizes.items()} | axes
    units = {name: steps[0].units[name] for name in axes.keys() & steps[0].units}
    whole, main, log = set(), [], set(axes) & steps[0].estimator.log
    for step, (_, rows), values in zip(steps, point, measured, strict=True):
        for name, column in values.items():
            columns[title := step.free_name(name, columns)] = column
            if name in step.units:
                units[title] = step.units[name]
            if name in rows.whole:
                whole.add(title)
            if name in rows.main:
                main.append(title)
            if name in step.estimator.log:
                log.add(title)
    described = frozenset(whole), keys, tuple(main), tuple(axes), frozenset(log)
    return Table(columns, units, *described), owners


def _rows(step: Step, result: Columns, void: Array) -> Rows:
    estimator, owners = step.estimator, find_row_owners(result, len(void))
    columns = {
        name: make_column(value, len(owners)) for name, value in result.items() if name != "record"
    }
    axes = {name: columns.pop(name) for name in step.axis if name in columns}
    floats = [name for name, column in columns.items() if column.dtype.kind == "f"]
    whole = {name for name, column in columns.items() if column.dtype.kind in "iu"}
    if "status" not in columns:
        columns["status"] = np.full(len(owners), "ok", object)
        for name in floats:
            columns["status"][np.isnan(columns[name])] = "undefined"
    if void.any():
        columns["status"] = np.where(void[owners], "too many gaps", columns["status"])
        columns |= {
            name: np.where(void[owners], np.nan, columns[name]) for name in (*floats, *whole)
        }
    main = [name for name in estimator.main if name in columns] or floats[:1]
    return Rows(step.name, owners, axes, columns, whole | estimator.whole, main)
