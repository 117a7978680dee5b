"""The labels that a run gives to the records of its source."""

import re
from collections.abc import Iterable
from dataclasses import replace

from entcli.errors import UsageError
from entcli.formats.cells import percent_encode, read_label
from entcli.records.batch import Batch, make_column
from entcli.records.labels import Label
from entcli.records.names import NOT_LABELS, OF_A_WINDOW, is_replicate

_TAKEN = (*NOT_LABELS, *OF_A_WINDOW, "file", "strand", "status", "replicates")
# The columns that --null and --mean add.
_DERIVED = re.compile(r".+_(sd|se|null_mean|z|p|q)")


def parse_labels(pairs: Iterable[str], axes: Iterable[str], derives: bool) -> dict[str, Label]:
    """Those of --label. A value that is written as a number is one."""
    labels = {}
    for pair in pairs:
        key, _, value = pair.partition("=")
        if not key.isidentifier() or not value:
            raise UsageError(f"--label takes a word and its value, as group=control, not {pair!r}")
        if key in (*_TAKEN, *axes) or is_replicate(key) or (derives and _DERIVED.fullmatch(key)):
            raise UsageError(
                f"--label cannot set {key}, which has a meaning here; use another word"
            )
        labels[key] = read_label(key, [percent_encode(value)]).item()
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
