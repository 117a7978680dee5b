"""The labels that a run gives to the records of its source."""

from collections.abc import Iterable
from dataclasses import replace
from typing import get_args

from entcli.errors import UsageError
from entcli.records.batch import Batch, make_column
from entcli.records.labels import Label, Scope, get_standard_scope, parse_label
from entcli.records.schema import Statistic
from entcli.running.steps import NOT_LABELS

_TAKEN = (*NOT_LABELS, "strand", "status", "replicates")
_TAKEN_SCOPES = (Scope.FILE, Scope.WINDOW, Scope.REPLICATE)
_STATISTICS = tuple(f"_{name}" for name in get_args(Statistic))


def parse_labels(
    pairs: Iterable[str], axes: Iterable[str], has_statistics: bool
) -> dict[str, Label]:
    """Those of --label. A value that is written as a number is one."""
    labels = {}
    for pair in pairs:
        key, _, value = pair.partition("=")
        if not key.isidentifier() or not value:
            raise UsageError(f"--label takes a word and its value, as group=control, not {pair!r}")
        is_taken = key in (*_TAKEN, *axes) or get_standard_scope(key) in _TAKEN_SCOPES
        if is_taken or (has_statistics and key.endswith(_STATISTICS)):
            raise UsageError(
                f"--label cannot set {key}, which has a meaning here; use another word"
            )
        labels[key] = parse_label(key, [value]).item()
    return labels


def add_run_labels(batch: Batch, name: str, path: str | None, given: dict[str, Label]) -> Batch:
    """With a `record` name and perhaps a `file` first, unless it has its own, and those given."""
    if taken := given.keys() & batch.labels.keys() - {"record"}:
        raise UsageError(
            f"--label cannot set {taken.pop()}, which the records have; use another word"
        )
    first = {} if "record" in batch.labels else {"record": make_column(name, len(batch))}
    if path is not None:
        first = {"file": make_column(path, len(batch))} | first
    last = {key: make_column(value, len(batch)) for key, value in given.items()}
    return replace(batch, labels=first | batch.labels | last)
