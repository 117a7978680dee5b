"""The colours of lines, and a legend that fills the width of the screen."""

from collections.abc import Iterator

from rich.text import Text

from entcli.plotting.picture import Line

COLOURS = ("blue", "red", "green", "magenta", "cyan", "yellow")
GREY = "#808080"


def choose_colour(line: Line) -> str:
    return COLOURS[line.shade % len(COLOURS)]


def wrap_entries(entries: list[Text], width: int) -> Iterator[Text]:
    row = Text()
    for entry in entries:
        if row and row.cell_len + entry.cell_len + 3 > width:
            yield row
            row = Text()
        row += Text("   " if row else " ") + entry
    if row:
        yield row
