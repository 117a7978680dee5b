"""The tables of `entcli plugins` and `entcli plugins check`."""

from collections.abc import Sequence

import numpy as np

from entcli.cli.output import Format, Output
from entcli.plugin.registry import list_installed
from entcli.records.table import Table


def list_plugins(style: Format | None) -> None:
    rows = [(x.name, x.kind, x.package, x.version, x.find_status()) for x in list_installed()]
    _write(("command", "kind", "package", "version", "status"), rows, style)


def check_plugins(names: list[str], style: Format | None) -> bool:
    """Whether no check failed."""
    from entcli.authoring.checks import Finding, run_checks
    from entcli.cli.display import show_progress

    with show_progress():
        rows = list(run_checks(names))
    _write(Finding._fields, rows, style)
    return all(row.result != "failed" for row in rows)


def _write(names: Sequence[str], rows: Sequence[tuple[str, ...]], style: Format | None) -> None:
    table = Table(dict(zip(names, np.array(rows, object).T, strict=True)))
    Output(format=style).write_tables([table])
