"""From a file of any format that holds tables to its records."""

from collections.abc import Iterator
from dataclasses import replace

from entcli import Input, Scope, Series, SeriesBatch, note
from entcli_plugins.readers.tables.choice import Choice
from entcli_plugins.readers.tables.containers import identify_container
from entcli_plugins.readers.tables.frame import Frame, name_table_in_errors, report_absent_column
from entcli_plugins.readers.tables.records.building import make_records
from entcli_plugins.readers.tables.text.layout import Hints
from entcli_plugins.readers.tables.text.reading import read_text_file


def read_tables(
    file: Input, choice: Choice, hints: Hints, encoding: str | None, parts: list[str] | None
) -> Iterator[Series | SeriesBatch]:
    """`parts` are the sheets or variables to read."""
    tables = _read_frames(file, choice, hints, encoding, parts)
    if len(tables) == 1:
        return make_records(*tables[0])
    records: list[Series] = []
    for frame, own in _share_columns(tables, choice.columns) if choice.columns else tables:
        if not any(column.is_numeric for column in frame.columns):
            frame.note_left_out(frame.columns)
            continue
        with name_table_in_errors(frame.prefix):
            for item in make_records(frame, own):
                records += [item] if isinstance(item, Series) else item
    return _align_labels(records)


def _read_frames(
    file: Input, choice: Choice, hints: Hints, encoding: str | None, parts: list[str] | None
) -> list[tuple[Frame, Choice]]:
    container = identify_container(file.head)
    if parts and container not in ("workbook", "npz", "matlab"):
        note(f"{file.name}: it has no sheets or variables to choose among, and is read whole")
    if container is None:
        return [(read_text_file(file, encoding, hints), choice)]
    if container == "workbook":
        from entcli_plugins.readers.tables.binary.workbooks import read_workbook

        return [(frame, choice) for frame in read_workbook(file, parts, hints)]
    from entcli_plugins.readers.tables.binary import arrays

    if container == "npy":
        return [arrays.read_npy(file, choice)]
    if container == "parquet":
        from entcli_plugins.readers.tables.binary.parquet import read_parquet

        return [(read_parquet(file, choice), choice)]
    from entcli_plugins.readers.tables.binary import variables

    load = variables.load_npz if container == "npz" else variables.load_matlab
    return variables.read_variables(file.name, load(file), parts, choice)


def _share_columns(
    tables: list[tuple[Frame, Choice]], wanted: list[str]
) -> list[tuple[Frame, Choice]]:
    """The tables that have any of the wanted columns, each with those that it has."""
    for name in wanted:
        if not any(frame.search(name) for frame, _ in tables):
            names = [x.prefix + each for x, _ in tables for each in x.name_columns().values()]
            raise report_absent_column(name, names)
    shared = [(x, own._replace(columns=list(filter(x.search, wanted)))) for x, own in tables]
    return [(frame, own) for frame, own in shared if own.columns]


def _align_labels(records: list[Series]) -> Iterator[Series]:
    """The records of a file share one table of results, so each needs every label."""
    blank = {name: "-" for record in records for name in record.labels}
    scopes = dict.fromkeys(blank, Scope.RECORD)
    return (replace(record, labels=blank | record.labels, scopes=scopes) for record in records)
