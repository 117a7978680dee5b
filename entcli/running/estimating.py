"""One estimator's rows for some samples, each column with its description."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from entcli.plugin.inherited import Inherited
from entcli.records.batch import Batch, make_column
from entcli.records.record import Array
from entcli.records.results import Columns, find_row_owners, stack_columns
from entcli.records.schema import Column, Role
from entcli.records.table import Table, row_groups, split_groups
from entcli.running.steps import Step, Variant

# For each column that an estimator chooses, its value in each sample; NaN where it is still free.
Chosen = Mapping[str, Array]
_STATUS = Column(Role.STATUS)


class Result(NamedTuple):
    """The axes, the values and the `status`, and for each row the index of its sample."""

    table: Table
    owners: Array

    def blank(self, rows: Array, status: str | Array) -> "Result":
        """The result with no values in these rows, and this status there."""
        if not rows.any():
            return self
        table = self.table
        columns = {"status": np.where(rows, status, table["status"])}
        for name in table.list_columns(Role.VALUE):
            if table[name].dtype.kind in "fiu":
                columns[name] = np.where(rows, np.nan, table[name])
        return Result(Table(table | columns, table.schema), self.owners)


def measure_records(
    step: Step, variant: Variant, batch: Batch, chosen: Chosen, are_surrogates: bool
) -> Columns:
    """What the estimator returns for each record. Those with the same choices go together."""

    def measure(records: Batch, first: int) -> Columns:
        options = make_arguments(step, variant, chosen, first, are_surrogates)
        return step.plugin.hook.entcli_measure(batch=records, options=options)

    if not chosen or len(groups := split_groups(row_groups([*chosen.values()], len(batch))[0])) < 2:
        return measure(batch, 0)
    columns = stack_columns([(len(rows), measure(batch.select(rows), rows[0])) for rows in groups])
    columns["record"] = np.concatenate(groups)[columns["record"]]
    order = columns["record"].argsort(kind="stable")
    return {name: values[order] for name, values in columns.items()}


def make_arguments(
    step: Step, variant: Variant, chosen: Chosen, sample: int, is_surrogate: bool
) -> dict[str, Any]:
    """The options, and what that sample inherits if the estimator asks for it."""
    if not (parameter := step.estimator.inherited):
        return variant.options
    choices = {name: float(values[sample]) for name, values in chosen.items()}
    is_decided = not np.isnan(list(choices.values())).any()
    return variant.options | {parameter: Inherited(choices if is_decided else {}, is_surrogate)}


def make_result(step: Step, returned: Columns, samples: int, chosen: Chosen) -> Result:
    """From what the estimator returned for so many samples, and the choices that it was given."""
    owners = find_row_owners(returned, samples)
    axis = [name for name in step.axis if name in returned]
    names = dict.fromkeys([*axis, *(name for name in returned if name != "record")])
    columns = {name: make_column(returned[name], len(owners)) for name in names}
    floats = [name for name in names if name not in axis and columns[name].dtype.kind == "f"]
    if "status" not in columns:
        columns["status"] = np.full(len(owners), "ok", object)
        for name in floats:
            columns["status"][np.isnan(columns[name])] = "undefined"
    estimator = step.estimator
    main = [name for name in estimator.main if name in columns] or floats[:1]
    schema = {
        name: Column(
            Role.AXIS if name in axis else Role.VALUE,
            step.units.get(name),
            is_log=name in estimator.log,
            is_whole=name in estimator.whole or values.dtype.kind in "iu",
            is_main=name in main,
            is_chosen=name in estimator.chooses,
            status=None if name in axis else "status",
            comparison=estimator.get_comparison([name] == main[:1]),
        )
        for name, values in columns.items()
    }
    result = Result(Table(columns, schema | {"status": _STATUS}), owners)
    return _enforce_choices(result, chosen) if chosen and not axis else result


def _enforce_choices(result: Result, chosen: Chosen) -> Result:
    """A sample that could not be measured at the choice is not to be compared with others."""
    wanted = {name: values[result.owners] for name, values in chosen.items()}
    differs = np.any([(result.table[name] != x) & ~np.isnan(x) for name, x in wanted.items()], 0)
    status = result.table["status"]
    table, owners = result.blank(differs, np.where(status == "ok", "not comparable", status))
    if differs.any():
        table |= {name: np.where(differs, x, table[name]) for name, x in wanted.items()}
    return Result(table, owners)
