"""What all figures share: a journal's sizes, panels, legends and each method's line."""

import math
from collections.abc import Collection
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullLocator

from qseg_bench.experiment.storage.run_folder import Run
from qseg_bench.report.labels import method_text

COLUMN, PAGE = 3.4, 7.0  # the widths, in inches, of a journal's column and of its two columns
# Okabe and Ito's colours, then Tol's muted ones; both sets are safe for colour-blind readers.
_COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#999999"),
    *("#332288", "#999933", "#882255", "#44AA99"),
)
# In grey, the marker and the dashes tell up to 39 methods apart.
_MARKERS, _DASHES = "os^vDPX<>p*hd", ("-", "--", "-.")
_LETTER, _LINE = 0.06, 0.16  # of a legend, in inches
STYLE: dict[Any, Any] = {
    "font.size": 7,
    "axes.titlesize": 8,
    "axes.titley": 1,  # or else matplotlib measures all the ticks, again and again, to place it
    "figure.labelsize": 7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "image.composite_image": False,  # the pictures on one axes stay apart, at their own resolution
    "legend.frameon": False,
    "lines.linewidth": 1,
    "lines.markersize": 3.5,
    "lines.markeredgewidth": 0,
    "text.parse_math": False,  # a $ in a name is a $
    "text.usetex": False,
    "pdf.fonttype": 42,
    "pdf.compression": 3,
}
OPTIMUM_LINE: dict[str, Any] = {"color": "black", "linestyle": ":", "linewidth": 1.2}


class Plate(NamedTuple):
    """A figure, with its file name and with its heading and caption in the report."""

    name: str
    title: str
    caption: str
    figure: Figure


def _place(run: Run, method: str) -> int:
    """The method's position in the config. It sets the look, which --methods must not change."""
    return list(run.record["config"]["methods"]).index(method)


def colour(run: Run, method: str) -> str:
    return _COLOURS[_place(run, method) % len(_COLOURS)]


def line_style(run: Run, method: str, marks_all: bool = False) -> dict[str, Any]:
    """On a curve, each method's markers start at another place, so that equal curves all show."""
    place = _place(run, method)
    return {
        "color": colour(run, method),
        "linestyle": _DASHES[place % len(_DASHES)],
        "marker": _MARKERS[place % len(_MARKERS)],
        "markevery": None if marks_all else (0.3 * (place * 0.382 % 1), 0.3),
    }


def panels(count: int, height: float, across: int) -> tuple[Figure, list[Axes]]:
    """One panel fills a column, and several the page's width. `height` is each one's, in inches."""
    rows = math.ceil(count / across)
    figure = Figure((COLUMN if count == 1 else PAGE, height * rows + 0.3), layout="constrained")
    columns = math.ceil(count / rows)
    return figure, [figure.add_subplot(rows, columns, n + 1) for n in range(count)]


def name_axes(every_axes: list[Axes], across: str, up: str) -> None:
    """The names go beside the outer panels only."""
    for place, axes in enumerate(every_axes):
        cell = axes.get_subplotspec()
        assert cell is not None
        if place + cell.get_gridspec().ncols >= len(every_axes):
            axes.set_xlabel(across)
        if cell.is_first_col():
            axes.set_ylabel(up)


def name_case(axes: Axes, case: str) -> None:
    """A long name is set smaller, so that it stays over its own panel."""
    axes.set_title(case[-26:], size=8 if len(case) < 18 else 6)


def plain_ticks(axis: Axis) -> None:
    """Each tick's whole value. A shared factor at the axis's end would run into other text."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(value, 15) + 0:.6g}"))
    axis.set_minor_locator(NullLocator())


def panels_note(shown: int, every: int) -> str:
    return f" {shown} of {every} panels are shown." * (shown < every)


def legend_below(figure: Figure, entries: dict[str, Artist]) -> None:
    """The figure grows by the legend's lines."""
    entry_width = 0.55 + _LETTER * max(map(len, entries), default=0)
    lines = math.ceil(len(entries) / max(figure.get_figwidth() // entry_width, 1)) or 1
    figure.set_figheight(figure.get_figheight() + _LINE * lines)
    placing: dict[str, Any] = {
        "loc": "outside lower center",
        "ncols": math.ceil(len(entries) / lines),
    }
    figure.legend(entries.values(), entries, handlelength=2.8, columnspacing=1.2, **placing)


def add_legend(run: Run, figure: Figure, methods: Collection[str], optimum: bool = False) -> None:
    entries: dict[str, Artist] = {
        method_text(run, method): Line2D([], [], **line_style(run, method, marks_all=True))
        for method in run.methods
        if method in methods
    }
    legend_below(figure, entries | ({"Optimum": Line2D([], [], **OPTIMUM_LINE)} if optimum else {}))
