"""Small files laid out as devices and portals write them, and ways to look at what is read."""

import entcli
from tests.data import ROOT
from tests.samples import spelled

CASES = ROOT / "tests" / "cases"


def recognise(cli, path):
    """The names and lengths of the records, when no source is named."""
    rows = cli("correlation --lags 1", path).rows
    return list(dict.fromkeys((row["record"], int(row["length"])) for row in rows))


def read_symbols(source, path, **options):
    """Each record's labels, and then its symbols."""
    return [(*r.labels.values(), spelled(r)) for r in entcli.run(source, path, **options)]


def read_series(source, path, **options):
    return {record.labels["record"]: record for record in entcli.run(source, path, **options)}


def measure_sampen(path):
    table = entcli.run("sampen", path)
    return dict(zip(table["record"], table["sampen"].round(4), strict=True))
