"""Drawing a picture as a figure for a paper."""

import io
import textwrap
import warnings
from dataclasses import replace
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from entcli.compute.progress import note
from entcli.plotting.picture import NULL_DEVIATIONS, Band, Line, Panel, Picture, Scale, Strips

# Okabe and Ito's colours, which readers with any colour vision can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", ":", "-.")
_GREY = "#777777"
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.use_mathtext": True,
    "axes.formatter.limits": (-4, 5),
    "legend.frameon": False,
    "legend.fontsize": 8,
    # Text stays text, which journals ask for, and the same data give the same file.
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "entcli",
}
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
_MOST_NAMES = 16
_MOST_ROWS = 80
_FEW_POINTS = 25
_TITLE_WIDTH = 40
_CELLS_A_STRIP = 1200


def figure_bytes(picture: Picture, kind: str) -> bytes:
    content = io.BytesIO()
    with mpl.rc_context(_STYLE), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure_of(picture).savefig(content, format=kind, dpi=300, metadata=_UNDATED.get(kind))
    if kind != "svg" and any("Glyph" in str(each.message) for each in caught):
        note("the font lacks some characters of the names; an .svg keeps them")
    return content.getvalue()


@mpl.rc_context(_STYLE)
def figure_of(picture: Picture) -> Figure:
    panels, names = picture.panels, picture.x.names
    if names:
        figure = Figure(
            (2 + 3.2 * len(panels), 1 + 0.17 * min(len(names) + 2, _MOST_ROWS)),
            layout="constrained",
        )
        every = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    else:
        heights = [
            0.8 + 0.12 * min(len(each.lines) + 4, _MOST_ROWS)
            if each.strips
            else 3.4
            if len(panels) == 1
            else 2.3
            for each in panels
        ]
        figure = Figure((6, sum(heights)), layout="constrained")
        every = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
        every[-1].set_xlabel(picture.x.title, parse_math=False)
    every[0].set_title(picture.title, loc="left", fontsize=9, parse_math=False)
    keys: dict[str, Any] = {}
    for axes, panel in zip(every, panels, strict=True):
        if panel.strips:
            _draw_strips(figure, axes, panel.y, panel.strips, picture.doubt)
            continue
        (_draw_dots if names else _draw_curves)(axes, picture.x, panel)
        key = _key(panel, picture.doubt, bool(names))
        if names:
            keys |= key
        elif list(key) != list(keys):
            _draw_legend(axes, keys := key)
    if names and keys:
        _draw_legend(every[-1], keys)
    return figure


def _draw_curves(axes: Any, x: Scale, panel: Panel) -> None:
    axes.set(xscale="log" if x.is_log else "linear", yscale="log" if panel.y.is_log else "linear")
    axes.set_ylabel(textwrap.fill(panel.y.title, _TITLE_WIDTH), parse_math=False)
    is_crowded = len(panel.lines) > 2 * panel.shades
    for line in panel.lines:
        style = _style(panel, line)
        colour = style["color"]
        if line.spread:
            _fill(axes, line, line.spread, colour)
        if line.null:
            shade = _GREY if len(panel.lines) == 1 else colour
            _fill(axes, line, line.null, shade)
            axes.plot(line.x, line.null.middle, color=shade, linestyle="--", linewidth=0.7)
        known = np.r_[False, ~np.isnan(line.y), False]
        marked = known[1:-1] & ((len(line.x) <= _FEW_POINTS) | ~(known[:-2] | known[2:]))
        thin = is_crowded or len(line.x) > 300
        axes.plot(
            line.x, line.y, linewidth=0.6 if thin else 1.3, alpha=0.5 if is_crowded else 1, **style
        )
        axes.plot(line.x[marked], line.y[marked], "o", color=colour, markersize=1.5 if thin else 3)
        doubtful = line.x[line.doubtful], line.y[line.doubtful]
        axes.plot(
            *doubtful,
            "o",
            color=colour,
            markerfacecolor="white",
            markersize=2 if thin else 4,
            markeredgewidth=0.6,
        )
    for axis in (axes.xaxis, axes.yaxis):
        low, high = axis.get_view_interval()
        if axis.get_scale() == "log" and 3 * low < high < 200 * low:
            axis.set_major_locator(mpl.ticker.LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(mpl.ticker.NullFormatter())
    if not x.is_log:
        are_whole = all((line.x % 1 == 0).all() for line in panel.lines)
        axes.xaxis.get_major_locator().set_params(nbins=6, integer=are_whole)


def _fill(axes: Any, line: Line, band: Band, colour: Any) -> None:
    axes.fill_between(line.x, band.low, band.high, color=colour, alpha=0.22, linewidth=0)


def _draw_dots(axes: Any, rows: Scale, panel: Panel) -> None:
    axes.set(xscale="log" if panel.y.is_log else "linear", ylim=(len(rows.names) - 0.4, -0.6))
    axes.set_xlabel(panel.y.title, parse_math=False)
    _name_rows(axes, rows.names)
    axes.grid(axis="y", color="#E5E5E5", linewidth=0.5, zorder=0)
    axes.set_axisbelow(True)
    for line in panel.lines:
        colour = _style(panel, replace(line, pair=None))["color"]
        if line.null:
            axes.hlines(line.x, line.null.low, line.null.high, _GREY, linewidth=6, alpha=0.35)
            axes.plot(line.null.middle, line.x, "|", color=_GREY)
        if line.spread:
            axes.hlines(line.x, line.spread.low, line.spread.high, colour, linewidth=1)
        for which, face in [(~line.doubtful, colour), (line.doubtful, "white")]:
            axes.plot(
                line.y[which], line.x[which], "o", color=colour, markerfacecolor=face, markersize=4
            )


def _draw_strips(figure: Figure, axes: Any, y: Scale, strips: Strips, doubt: str) -> None:
    low, high = strips.limits
    colours: dict[str, Any] = {"norm": "log" if y.is_log else "linear", "vmin": low, "vmax": high}
    if low < 0 < high:
        reach = max(-low, high)
        colours |= {"cmap": "coolwarm", "vmin": -reach, "vmax": reach}
    frame = (*strips.extent, len(strips.names) - 0.5, -0.5)
    cells = strips.cells(_CELLS_A_STRIP)
    image = axes.imshow(cells, extent=frame, aspect="auto", interpolation="nearest", **colours)
    _name_rows(axes, strips.names)
    axes.set_title(strips.caveat(doubt), loc="right", fontsize=9, parse_math=False)
    bar = figure.colorbar(image, ax=axes, extend="both", aspect=30)
    bar.set_label(y.title, parse_math=False)


def _name_rows(axes: Any, names: list[str]) -> None:
    step = -(-len(names) // _MOST_ROWS)
    axes.set_yticks(
        range(0, len(names), step), list(map(_short, names[::step])), fontsize=7, parse_math=False
    )


def _style(panel: Panel, line: Line) -> dict[str, Any]:
    if panel.graded and panel.shades > 3:
        return {"color": mpl.colormaps["viridis"](0.9 * line.shade / (panel.shades - 1))}
    turn, place = divmod(line.shade, len(_COLOURS))
    if line.pair and all(each.pair and each.pair < (len(_COLOURS), 0) for each in panel.lines):
        place, turn = line.pair
    return {"color": _COLOURS[place], "linestyle": _DASHES[turn % len(_DASHES)]}


def _key(panel: Panel, doubt: str, dotted: bool) -> dict[str, Any]:
    named = [line for line in panel.lines if line.name]
    look: dict[str, Any] = {"marker": "o", "linestyle": ""} if dotted else {}
    key: dict[str, Any] = {
        line.name: Line2D(
            [], [], **_style(panel, replace(line, pair=None) if dotted else line) | look
        )
        for line in (
            named[:: -(-len(named) // _MOST_NAMES) or 1] if panel.graded else named[:_MOST_NAMES]
        )
    }
    if len(key) < len(named):
        key[f"and {len(named) - len(key)} more"] = Line2D([], [], linestyle="")
    if any(line.spread for line in panel.lines):
        own = _COLOURS[0] if panel.shades == 1 else _GREY
        key["± sd"] = (
            Line2D([], [], color=own) if dotted else Patch(color=own, alpha=0.22, linewidth=0)
        )
    if any(line.null for line in panel.lines):
        key[f"null ± {NULL_DEVIATIONS} sd"] = Patch(color=_GREY, alpha=0.3, linewidth=0)
    if any(line.doubtful.any() for line in panel.lines):
        key[doubt] = Line2D(
            [], [], marker="o", markersize=4, linestyle="", color=_GREY, markerfacecolor="white"
        )
    return key


def _draw_legend(axes: Any, key: dict[str, Any]) -> None:
    """Beside the panel, where it can hide nothing."""
    if not key:
        return
    legend = axes.legend(key.values(), [""] * len(key), loc="upper left", bbox_to_anchor=(1, 1))
    # Set afterwards, since matplotlib reads $ as mathematics and drops a name that starts with _.
    for text, name in zip(legend.get_texts(), key, strict=True):
        text.set(text=_short(name), parse_math=False)


def _short(name: str) -> str:
    return name if len(name) <= 36 else f"{name[:17]}…{name[-18:]}"
