"""From spreadsheets to columns. A sheet has titles and marks, so it is read as a CSV file is."""

import io
from datetime import timedelta
from typing import Any

from entcli import DataError, Input, note
from entcli_plugins.readers.extras import explain_library_errors, import_extra
from entcli_plugins.readers.tables.cells import is_table
from entcli_plugins.readers.tables.frame import Frame, name_table_in_errors
from entcli_plugins.readers.tables.text.layout import Hints
from entcli_plugins.readers.tables.text.reading import read_text


def read_workbook(file: Input, wanted: list[str] | None, hints: Hints) -> list[Frame]:
    """The sheets that are wanted, or else all that hold a table of numbers."""
    calamine = import_extra("python_calamine", "python-calamine", "excel")
    with (
        explain_library_errors("Excel"),
        calamine.CalamineWorkbook.from_filelike(io.BytesIO(file.read())) as book,
    ):
        names = [_find(each, book.sheet_names) for each in wanted or ()] or book.sheet_names
        lines = {name: _write_lines(book.get_sheet_by_name(name)) for name in names}
    tables = names if wanted else [name for name in names if is_table(lines[name])]
    if not tables:
        raise DataError(
            f"no sheet looks like a table of numbers; name a --sheet of {', '.join(names)}"
        )
    if left := [name for name in names if name not in tables and lines[name]]:
        note(f"{file.name}: these sheets are mostly text, and are left out: {', '.join(left)}")
    frames = []
    for name in tables:
        prefix = f"{name}:" * (len(tables) > 1)
        # A sheet of one column may be a CSV file that was opened with the wrong separator.
        separator = "\t" if any("\t" in line for line in lines[name]) else None
        with name_table_in_errors(prefix):
            frame = read_text(
                file.name, "\n".join(lines[name]), hints._replace(separator=separator)
            )
        frames.append(frame._replace(prefix=prefix))
    return frames


def _find(wanted: str, names: list[str]) -> str:
    numbered = {str(number): name for number, name in enumerate(names, 1)}
    spellings = numbered | {name.lower(): name for name in names}
    if wanted.lower() not in spellings:
        raise DataError(f"it has no sheet {wanted!r}; choose among {', '.join(names)}")
    return spellings[wanted.lower()]


def _write_lines(sheet: Any) -> list[str]:
    """A line for each row, so that they keep their numbers, but no empty columns at the left."""
    rows = sheet.to_python(preserve_errors=True)
    return [""] * (sheet.start or (0, 0))[0] + ["\t".join(map(_write, row)) for row in rows]


def _write(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    # An error such as #N/A has its text for a value.
    text = " ".join(str(getattr(cell, "value", cell)).replace("\t", " ").splitlines())
    return '"{}"'.format(text.replace('"', '""')) if '"' in text else text
