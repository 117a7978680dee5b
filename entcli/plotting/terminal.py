"""Drawing a picture in characters."""

from collections.abc import Iterator

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from entcli.plotting.canvas import Ruler, Stroke, framed
from entcli.plotting.picture import NULL_DEVIATIONS, Line, Panel, Picture, Strips

_COLOURS = ("blue", "red", "green", "magenta", "cyan", "yellow")
_GREY = "#808080"
# Where colours are lacking or run out, lines differ by the character that they are drawn with.
_MARKS = "*+ox#@=%&~$s"
_LEVELS = np.array(list("▁▂▃▄▅▆▇█ "))
_MARGIN = 14
_MOST_NAMES = 12
_MOST_ROWS = 200


def drawn(picture: Picture, console: Console) -> str:
    """The text, in the size and the colours that this console has."""
    with console.capture() as capture:
        _draw(picture, console)
    return capture.get()


def _draw(picture: Picture, console: Console) -> None:
    width = min(max(console.width, 40), 140) - _MARGIN
    height = max(min(console.height - 6, 24) // len(picture.panels) - 2, 10)
    for panel in picture.panels:
        heading = ": ".join(filter(None, [picture.title, panel.y.title]))
        console.print(Text(heading, "bold"))
        if picture.x.names:
            parts = _dots(picture, panel, width)
        elif panel.strips:
            parts = _strips(picture, panel.strips, width)
        else:
            parts = _curves(picture, panel, width, height, console.color_system is not None)
        for part in parts:
            console.print(part, soft_wrap=True)


def _curves(
    picture: Picture, panel: Panel, width: int, height: int, coloured: bool
) -> Iterator[Text]:
    """Bands are drawn by their edges, and first, so that the lines lie on top."""
    strokes: list[Stroke] = []
    names, bands = {}, {}
    for line in panel.lines:
        for band, name in [(line.spread, "± sd"), (line.null, f"null ± {NULL_DEVIATIONS} sd")]:
            if band:
                strokes[:0] = [Stroke(line.x, edge, _GREY, ".") for edge in (band.low, band.high)]
                bands[name] = strokes[0]
        strokes.append(Stroke(line.x, line.y, _colour(line), _MARKS[line.shade % len(_MARKS)]))
        if line.name:
            names[line.name] = strokes[-1]
    x = Ruler.around(np.concatenate([each.x for each in strokes]), width, picture.x.is_log)
    y = Ruler.around(np.concatenate([each.y for each in strokes]), height, panel.y.is_log)
    marked = panel.shades > len(_COLOURS) or (not coloured and len(strokes) > 1)
    yield from framed(strokes, x, y, coloured, marked)
    yield Text(picture.x.title.center(width).rstrip())
    entries = [
        Text.assemble((2 * stroke.mark if marked else "━━", stroke.colour), " ", name)
        for name, stroke in [*list(names.items())[:_MOST_NAMES], *bands.items()]
    ]
    if len(names) > _MOST_NAMES:
        entries.append(Text(f"and {len(names) - _MOST_NAMES} more"))
    yield from _flowed(entries, width + _MARGIN)
    doubtful = np.concatenate([line.x[line.doubtful] for line in panel.lines])
    if len(doubtful):
        where = f"{picture.x.title} {doubtful.min():g} to {doubtful.max():g}"
        yield Text(f"{picture.doubt}: {len(doubtful):,} of the points, at {where}", "dim")


def _colour(line: Line) -> str:
    return _COLOURS[line.shade % len(_COLOURS)]


def _flowed(entries: list[Text], width: int) -> Iterator[Text]:
    row = Text()
    for entry in entries:
        if row and row.cell_len + entry.cell_len + 3 > width:
            yield row
            row = Text()
        row += Text("   " if row else " ") + entry
    if row:
        yield row


def _strips(picture: Picture, strips: Strips, width: int) -> Iterator[Text]:
    """A row for each track, with its values as the heights of bars."""
    names = _aligned(strips.names)
    cells = strips.cells(max(width + _MARGIN - cell_len(names[0]) - 2, 1))
    (first, last), (low, high) = strips.extent, strips.limits
    levels = np.nan_to_num(np.clip((cells - low) / (high - low or 1) * 8, 0, 7), nan=8).astype(int)
    for name, row in zip(names, levels, strict=True):
        yield Text.assemble(name, " ", ("".join(_LEVELS[row]).rstrip(), _COLOURS[0]))
    yield Text(
        f"{picture.x.title} {first:,.10g} to {last:,.10g}; ▁ is {low:.4g} and █ is {high:.4g}"
    )
    if strips.doubtful:
        yield Text(strips.caveat(picture.doubt), "dim")


def _dots(picture: Picture, panel: Panel, width: int) -> Iterator[Text]:
    """A row for each name, with a dot at each of its values."""
    names = _aligned(picture.x.names[:_MOST_ROWS])
    width = max(width - cell_len(names[0]), 10)
    bands = [band for line in panel.lines for band in (line.spread, line.null) if band]
    ends = [edge for band in bands for edge in (band.low, band.high)]
    every = np.concatenate([*(line.y for line in panel.lines), *ends])
    low, high = np.nanmin(every), np.nanmax(every)

    def column(value: float) -> int:
        return round((value - low) / (high - low) * (width - 1)) if high > low else width // 2

    rows = [[(" ", "")] * width for _ in names]
    values: list[list[str]] = [[] for _ in names]
    for line in panel.lines:
        colour = _colour(line)
        for index in np.flatnonzero((line.x < len(names)) & ~np.isnan(line.y)):
            row = rows[line.x[index]]
            for band, mark in [(line.null, ("░", _GREY)), (line.spread, ("─", colour))]:
                if band and not np.isnan(band.middle[index]):
                    start, stop = column(band.low[index]), column(band.high[index]) + 1
                    row[start:stop] = [mark] * (stop - start)
            row[column(line.y[index])] = "○" if line.doubtful[index] else "●", colour
            values[line.x[index]].append(f"{line.y[index]:.5g}")
    for name, row, own in zip(names, rows, values, strict=True):
        yield Text.assemble(name, " │", *row, "│ ", own[0] if len(own) == 1 else "")
    yield Text(
        " " * (cell_len(names[0]) + 2) + f"{low:<{width // 2}.5g}{high:>{width - width // 2}.5g}"
    )
    key = [Text.assemble(("●", _colour(line)), " ", line.name) for line in panel.lines if line.name]
    key += [Text("─ ± sd")] * any(line.spread for line in panel.lines)
    key += [Text(f"░ null ± {NULL_DEVIATIONS} sd")] * any(line.null for line in panel.lines)
    key += [Text(f"○ {picture.doubt}")] * any(line.doubtful.any() for line in panel.lines)
    key += [Text(f"{len(picture.x.names) - len(names):,} more rows are not shown")] * (
        len(picture.x.names) > len(names)
    )
    yield from _flowed(key, width + _MARGIN)


def _aligned(names: list[str]) -> list[str]:
    width = min(max(map(cell_len, names)), 30)
    return [
        set_cell_size(name, width)
        if cell_len(name) <= width
        else set_cell_size(name, width - 1) + "…"
        for name in names
    ]
