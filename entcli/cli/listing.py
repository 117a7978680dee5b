"""`entcli plugins`."""

import numpy as np

from entcli.cli.output import Format, Output
from entcli.errors import EntcliError
from entcli.plugin.registry import Entry, installed, load
from entcli.records.table import Table


def list_plugins(style: Format | None) -> None:
    rows = [
        (entry.point.name, entry.kind, entry.package, entry.version, _status(entry))
        for entry in installed()
    ]
    names = ("command", "kind", "package", "version", "status")
    table = Table(dict(zip(names, np.array(rows, object).T, strict=True)))
    Output(format=style).write_tables([table])


def _status(entry: Entry) -> str:
    try:
        return "ok" if entry.plugin is load(entry.point.name) else "hidden by a built-in command"
    except EntcliError as error:
        return str(error)
